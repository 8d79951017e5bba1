// Which files count: globs and ignore files, both in the syntax of .gitignore, and types.
import { posix } from 'node:path';
import picomatch from 'picomatch';
import { own } from '../../../util/index.ts';
import { needsRipgrep, type Query } from './query.ts';

/** The commonest of ripgrep's types, under each of their names. */
const TYPES: Record<string, string> = Object.fromEntries(
  Object.entries({
    c: '*.{c,h,H}',
    cpp: '*.{C,h,H,cc,hh,cpp,hpp,cxx,hxx,inl}',
    'cs csharp': '*.cs',
    css: '*.{css,scss}',
    go: '*.go',
    html: '*.{htm,html,ejs}',
    java: '*.{java,jsp,jspx,properties}',
    js: '*.{js,jsx,cjs,mjs,vue}',
    json: '{*.json,*.sarif,composer.lock}',
    kotlin: '*.{kt,kts}',
    lua: '*.lua',
    'md markdown': '*.{md,mdx,markdown,mdown,mdwn,mkd,mkdn}',
    php: '*.{php,phtml}',
    'py python': '*.{py,pyi}',
    ruby: '{*.rb,*.rbw,*.rake,*.gemspec,Gemfile,Rakefile,config.ru}',
    rust: '*.rs',
    sh: '{*.sh,*.bash,*.zsh,*.ksh,*.csh,.bashrc,.zshrc,.profile}',
    sql: '*.{sql,psql}',
    swift: '*.swift',
    toml: '{*.toml,Cargo.lock}',
    'ts typescript': '*.{ts,tsx,cts,mts}',
    txt: '*.txt',
    xml: '*.{xml,xsd,xsl,xslt,dtd}',
    yaml: '*.{yaml,yml}',
  }).flatMap(([names, glob]) => names.split(' ').map((name) => [name, glob])),
);

export interface Pattern {
  isNegated: boolean;
  matches(path: string, isFolder: boolean): boolean;
}

export function patternOf(line: string): Pattern {
  const body = line.replace(/^!|\/$/g, '');
  const glob = (body.includes('/') ? body.replace(/^\//, '') : `**/${body}`)
    .replace(/\\.|[()|]/g, (token) => (token.length > 1 ? token : `\\${token}`))
    // What is in the folder, and not the folder itself.
    .replace(/\/\*\*$/, '/**/*');
  const fits = glob ? picomatch(glob, { dot: true, nonegate: true, noextglob: true, posix: true }) : () => false;
  return {
    isNegated: line.startsWith('!'),
    matches: (path, isFolder) => (isFolder || !line.endsWith('/')) && fits(path),
  };
}

/** Tells whether `isOut` holds for a relative path or a folder on the way to it. Each folder is asked about once. */
export function pruning(isOut: (path: string, isFolder: boolean) => boolean): (path: string) => boolean {
  const folders = new Map([['.', false]]);
  const isFolderOut = (folder: string): boolean => {
    const answer = folders.get(folder) ?? (isFolderOut(posix.dirname(folder)) || isOut(folder, true));
    folders.set(folder, answer);
    return answer;
  };
  return (path) => isFolderOut(posix.dirname(path)) || isOut(path, false);
}

/** Judges the files of the folder that `prefix` names. The last glob that fits decides, and after that the type. */
export function filterOf(query: Query, prefix: string): (name: string) => boolean {
  const globs = (query.glob ?? []).map(patternOf);
  const isChoosy = globs.some(({ isNegated }) => !isNegated);
  const type = typeOf(query)?.map(patternOf);
  const isOut = pruning((name, isFolder) => {
    const decisive = globs.findLast(({ matches }) => matches(prefix.replace(/^\//, '') + name, isFolder));
    if (decisive || isFolder) return decisive?.isNegated ?? false;
    return isChoosy || type?.some(({ matches }) => matches(name, false)) === false;
  });
  return (name) => !isOut(name);
}

function typeOf({ type, 'type-add': added }: Query): string[] | undefined {
  if (type === undefined) return undefined;
  if (added) return added.map((definition) => definition.slice(type.length + 1));
  const glob = own(TYPES, type);
  if (!glob) throw needsRipgrep(`The file type "${type}"`, 'give a glob');
  return [glob];
}
