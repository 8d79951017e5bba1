import { UsageError } from '../../util/index.ts';

/** dash reads requests in blocks, where bash reads them byte by byte. Every login shell can parse this. */
const FAR_SHELL = 'command -v dash >/dev/null && exec dash; exec sh';
const FORMS = 'Give ssh://[user@]host[:port]/path, docker://NAME/path or podman://NAME/path.';
const SSH = /^(?:([^\s\0'"`$\\;&|<>(){}-][^\s\0'"`$;&|<>(){}]*)@)?(\w[\w.-]*|\[[\da-f:.]+(?:%\w+)?\])(?::(\d{1,5}))?$/i;
const CONTAINER = /^(?:(\w[\w.:-]*)@)?(\w[\w.-]*)$/;

export interface Address {
  /** Such as `ssh://user@box:2222`. */
  origin: string;
  /** The host or the container. */
  name: string;
  /** The project's path, as it was typed. Empty for the folder that a login starts in. */
  folder: string;
  /** The command whose standard input and output are those of a shell over there. */
  carrier(mayPrompt: boolean): string[];
}

/** The path is taken as it stands, with no percent escapes. `/~/` starts it in the home folder. */
export function parseAddress(text: string): Address {
  const [, scheme = '', authority = '', path = ''] = /^(ssh|docker|podman):\/\/([^/]*)(.*)$/s.exec(text.trim()) ?? [];
  const [isValid, user, name = '', port] = (scheme === 'ssh' ? SSH : CONTAINER).exec(authority) ?? [];
  if (!isValid || Number(port) > 65_535) throw new UsageError(`"${text}" is not the address of a host. ${FORMS}`);

  const overSsh = (mayPrompt: boolean): string[] => [
    ...['ssh', '-T', '-o', 'RemoteCommand=none'],
    ...(mayPrompt ? [] : ['-o', 'BatchMode=yes', '-o', 'ConnectTimeout=10']),
    ...(user ? ['-l', user] : []),
    ...(port ? ['-p', port] : []),
    ...['--', name.replace(/^\[|\]$/g, ''), `exec sh -c '${FAR_SHELL}'`],
  ];
  const inContainer = (): string[] => [
    scheme,
    'exec',
    '-i',
    ...(user ? ['-u', user] : []),
    name,
    'sh',
    '-c',
    FAR_SHELL,
  ];
  return {
    origin: `${scheme}://${authority}`,
    name,
    folder: path.replace(/^\/(?=~(?:\/|$))/, ''),
    carrier: scheme === 'ssh' ? overSsh : inContainer,
  };
}
