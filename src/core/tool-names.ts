// The other names that tools go by. None is ever told to the model, so they cost a request nothing.
import { own } from '../util/index.ts';

/** Lower case, without `_` or `-`, as the tables below are written. */
export const plainName = (name: string): string => name.toLowerCase().replace(/[_-]/g, '');

function finder(table: Record<string, string>): (name: string) => string | undefined {
  return (name) => Object.keys(table).find((tool) => own(table, tool)?.split(' ').includes(plainName(name)));
}

/** The tool that Claude Code once called `name`. Such a name holds wherever the present one does. */
export const renamedTool = finder({
  Agent: 'task',
  TaskOutput: 'bashoutput bashoutputtool agentoutputtool',
  TaskStop: 'killshell killbash',
});

export const currentName = (name: string): string => renamedTool(name) ?? name;

/** The tool that another agent calls `name`. Such a name may be called and may restrict, but allows nothing. */
export const foreignTool = finder({
  Bash: 'shell shellcommand execcommand executecommand executebash runcommand runshellcommand runterminalcmd runinterminal',
  Read: 'readfile viewfile',
  Write: 'writefile createfile writetofile',
  Edit: 'editfile strreplace searchreplace replaceinfile',
  ApplyPatch: 'applypatch',
  Grep: 'grepsearch searchfilecontent',
  Glob: 'globfilesearch',
  WebFetch: 'webfetch',
  WebSearch: 'websearch googlewebsearch',
  TodoWrite: 'todowrite updateplan writetodos',
});

/** The tool that does the work of `name`, and more besides. So a rule about the one says nothing of the other. */
export const widerTool = finder({
  Read: 'ls listdir listdirectory notebookread viewimage',
  Edit: 'multiedit strreplaceeditor strreplacebasededittool',
});
