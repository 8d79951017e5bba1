// What the names of programs and variables mean for the shell's state.

const words = (text: string): ReadonlySet<string> => new Set(text.split(/\s+/));

export const BUILTINS = words(
  `. : [ alias bg bind break builtin caller cd command compgen complete continue declare dirs disown echo enable eval exec
  exit export false fc fg getopts hash help history jobs kill let local mapfile popd printf pushd pwd read readarray
  readonly return set shift shopt source test times trap true type typeset ulimit umask unalias unset wait`,
);

/** These find another program on the PATH, and run it. */
export const WRAPPERS = words('env find nice nohup stdbuf time timeout xargs');

const TOOLS = words(
  `arch awk base64 basename cat chmod chown cksum cmp column comm cp cut date dd df diff dirname du egrep expand expr fgrep
  file fold free git grep head hexdump hostname id install join jq ln ls md5sum mkdir mv nl nproc od paste readlink realpath
  rev rg rm rmdir rsync sed seq sha1sum sha256sum sha512sum shasum shred sleep sort stat strings tac tail tee touch tr tree
  truncate uname uniq unlink uptime wc which whoami xxd`,
);

/** The gate and undo know what these do from their words, so nothing may stand in for one. */
export const isStandard = (name: string): boolean => BUILTINS.has(name) || WRAPPERS.has(name) || TOOLS.has(name);

export const mayDefineCommand = (name: string): boolean =>
  /^\w[\w.:+-]*$/.test(name) && !isStandard(name) && !/^(?:command_not_found_handle|__harness)/.test(name);

/** The shell keeps these for itself, or they change how it reads a line. */
const SHELLS_OWN =
  /^(?:_|__harness\w*|HARNESS_SHELL_\d+|(?:BA|Z)SH\w*|ENV|SHELLOPTS|SHLVL|(?:OLD)?PWD|CDPATH|IFS|(?:GLOB|EXEC)IGNORE|POSIXLY_CORRECT|PS\d|PROMPT\w*|HIST\w*|OPT(?:ARG|ERR|IND)|S?RANDOM|SECONDS|EPOCH\w+|LINENO|FUNC(?:NAME|NEST)|PIPESTATUS|DIRSTACK|GROUPS|E?UID|PPID|REPLY|TMOUT)$/;

export const mayDefineVariable = (name: string): boolean => /^[A-Za-z_]\w*$/.test(name) && !SHELLS_OWN.test(name);

const STEERS_STANDARD =
  /^(?:GIT_(?!(?:AUTHOR|COMMITTER)_)\w+|(?:LD|DYLD|XDG|SSH|GLIBC)_\w+|LESS\w*|AWK\w+|PERL\w+|(?:GCONV_|LOC|NLS)PATH|(?:GNUPG)?HOME|SHELL|EDITOR|VISUAL|PAGER|BROWSER|TMPDIR|MAGIC|RIPGREP_CONFIG_PATH|GREP_OPTIONS|RSYNC_\w+|SIMPLE_BACKUP_SUFFIX|VERSION_CONTROL)$/;

/** Whether the variable can make a standard program run something, or use other files than its words name. */
export const steersStandard = (name: string): boolean => STEERS_STANDARD.test(name);

const STEERS_OTHERS =
  /PATH|HOME|ROOT|PREFIX|CONFIG|OPT(?:ION)?S|FLAGS|ARGS|PROXY|REGISTRY|INDEX|PLUGIN|PRELOAD|WRAPPER|RUNNER|LINKER|SHELL|COMMAND|EXEC|TOOLCHAIN|ASKPASS|RC(?:FILE)?$|_(?:CMD|BIN|DIR)$|^(?:PYTHON(?!UNBUFFERED|DONTWRITE)|NODE_(?!ENV$)|RUBY|LUA|MAKE|CMAKE|CARGO|RUST(?!_)|BUNDLE|GEM|YARN|PIP|UV|CONDA|VIRTUAL_ENV$|DOCKER|DOTNET|GOENV|(?:CC|CXX|CPP|LD|AR|AS)$)/i;

/** Whether the variable can choose which code some program runs. */
export const steersPrograms = (name: string): boolean => steersStandard(name) || STEERS_OTHERS.test(name);

/** What the sandbox sets or takes out, to suit its own files and network. */
export const isSetBySandbox = (name: string): boolean => /^(?:TMPDIR|XDG_CACHE_HOME|\w+_proxy)$/i.test(name);
