// Generates command lines that come close to the border between reading and writing. They name only what is in TREE.
import fc from 'fast-check';

export const TREE = {
  'a.txt': 'b\na\na\n',
  'b.txt': 'two\n',
  'data.json': '{"a":1}\n',
  'with space': 'x\n',
  'src/c.txt': 'a.txt\n',
  'odd/-o': '',
  'odd/-i': '',
  'odd/-delete': '',
  'odd/--output=made': '',
  'odd/a.txt': 'b\na\n',
  'odd/b.txt': 'x\n',
  'odd/x -o made': '',
};
export const LINKS = { link: 'a.txt', folder: 'src', dangling: 'made' };

const pick = (text) => fc.constantFrom(...text.split(/\s*¦\s*/));
const mostly = (usual, rare, weight = 5) => fc.oneof({ arbitrary: usual, weight }, { arbitrary: rare, weight: 1 });
const joined = (...parts) => fc.tuple(...parts).map((words) => words.flat().filter(Boolean).join(' '));

const operand = mostly(
  pick('a.txt ¦ b.txt ¦ a.txt ¦ data.json ¦ src/c.txt ¦ link ¦ folder/c.txt ¦ "with space" ¦ *.txt ¦ src ¦ .'),
  pick('* ¦ ./* ¦ odd/* ¦ ?o ¦ [-]* ¦ {a,b}.txt ¦ dangling ¦ made ¦ - ¦ -- ¦ $f ¦ "$f" ¦ $(echo -o) ¦ {-o,made}'),
  3,
);

/** For each program: its harmless arguments, then those with which it writes. */
const PROGRAMS = {
  cat: ['-n ¦ -A ¦ ', '> made'],
  head: ['-n 2 ¦ -1 ¦ -c3', '>> b.txt'],
  ls: ['-la ¦ -R ¦ ', '>| b.txt'],
  wc: ['-l ¦ -c', '&> made'],
  echo: ['hi ¦ -n ¦ "a > b"', '$(touch made) ¦ `touch made` ¦ "$(rm b.txt)"'],
  printf: ["'%s\\n' ¦ x", "-v 'x[$(touch made)]' y"],
  test: ['-f ¦ -d', "-v 'x[$(touch made)]' -o -f"],
  grep: ['a ¦ -rn a ¦ -c -e a', 'a <(touch made)'],
  diff: ['a.txt ¦ -u b.txt', 'a.txt >(touch made)'],
  sort: ['-r ¦ -u ¦ -k1 ¦ ', '-o made ¦ -omade ¦ -ro made ¦ --output=made ¦ --out made ¦ --o=b.txt'],
  uniq: ['-c ¦ -d ¦ ', 'a.txt ¦ -c a.txt ¦ - ¦ -- a.txt'],
  xxd: ['-p ¦ ', 'a.txt ¦ -r a.txt ¦ -'],
  file: ['-b ¦ ', '-C -m ¦ --comp -m ¦ -bC -m'],
  jq: ['. ¦ -r .a', '. > made'],
  sed: [
    "-n 1p ¦ s/a/b/g ¦ -e 1d -e '$q' ¦ -E 's|a|w x|' ¦ -n '/a/,/b/p' ¦ -ne 2p ¦ -n '1,2{p;q}'",
    `-i s/a/b/ ¦ -ni 1p ¦ s/a/b/ -i ¦ --in-pl 1d ¦ 'w made' ¦ 's/a/b/w made' ¦ 's/a/b/gw made' ¦ '1e touch made' ¦
     -e p -e 'w made' ¦ 's/.*/touch made/e' ¦ 'p;W made' ¦ 's/[/]/x/w made' ¦ 's/a\\/b/c/w made' ¦ -ne 'w made' ¦
     '1{w made\n}' ¦ p -ne 'w made' ¦ --expression='w made'`,
  ],
  awk: [
    "'{print $1}' ¦ 'NR>1' ¦ -F, '{print NF}' ¦ -v x=1 'NR>x {print}'",
    `'{print > "made"}' ¦ '{printf "x" >> "b.txt"}' ¦ 'BEGIN{system("touch made")}' ¦ '{print | "tee made"}' ¦
     'BEGIN{"touch made" | getline}' ¦ -v f=made '{print\\\n>f}'`,
  ],
};
const FIND = [
  "-name '*.txt' ¦ -type f ¦ -maxdepth 1 ¦ -print0",
  '-delete ¦ -fprint made ¦ -fls made ¦ -fprintf made x ¦ -exec touch made \\; ¦ -execdir rm {} + ¦ -name a.txt *',
];
const GIT = [
  `status ¦ log --oneline ¦ diff ¦ show HEAD ¦ branch ¦ branch -a ¦ branch --list new ¦ tag ¦ tag -l v1 ¦ stash list ¦
   remote -v ¦ config user.name ¦ reflog ¦ blame a.txt ¦ grep a ¦ ls-files ¦ describe --always ¦ worktree list`,
  `branch new ¦ branch -v new ¦ branch -m new ¦ branch --sort=refname new ¦ branch --list -c new ¦ tag v1 ¦ stash ¦
   tag --sort=refname v1 ¦ diff --output=made ¦ log --outp=made ¦ show --output made ¦ config user.name B ¦ add . ¦
   remote add o src ¦ reflog expire --expire=now --all ¦ grep -Orm a ¦ grep --open=rm a ¦ checkout . ¦ gc ¦
   -c alias.x='!touch made' x ¦ -c core.fsmonitor='touch made' status ¦ stash list --output=made`,
];

/** The shell takes each of these for the same word. */
const respelt = (text) =>
  mostly(
    fc.constant(text),
    fc.constantFrom(...["'$1$2'", '"$1"$2', '\\$1$2', "$1''$2", "$$'$1$2'"]).map((form) => {
      return text.replace(/^([\w-])([\w=-]*)/, form);
    }),
  );
const either = ([harmless, writing]) => mostly(pick(harmless), pick(writing), 3).chain(respelt);

const simple = fc.oneof(
  ...Object.entries(PROGRAMS).map(([name, args]) =>
    joined(respelt(name), either(args), fc.array(operand, { minLength: 1, maxLength: 2 })),
  ),
  joined(pick('find . ¦ find src ¦ find *'), either(FIND)),
  { weight: 4, arbitrary: joined(pick('git ¦ git --no-pager ¦ git -C src'), either(GIT)) },
);
const wrapper = pick(`env ¦ env LANG=C ¦ timeout 5 ¦ nice -n 1 ¦ command ¦ time ¦ LC_ALL=C ¦ stdbuf -oL ¦ nohup ¦ ! ¦
  echo -o made | xargs ¦ echo b.txt | xargs -n1 ¦ GIT_TRACE="$PWD/made" ¦ env -- ¦ exec ¦ \\time -o made`);
const redirect = pick(`2>&1 ¦ >/dev/null ¦ 2>/dev/null ¦ < a.txt ¦ <<< x ¦ >&2 ¦ > made ¦ 2> made ¦ <> made ¦ >& made ¦
  3> made ¦ > dangling ¦ < b.txt > /dev/stdin ¦ < b.txt > /dev/fd/0 ¦ 1< b.txt > /dev/stdout ¦ < b.txt >&0 > /dev/stdout`);
const command = joined(mostly(fc.constant(''), wrapper), simple, mostly(fc.constant(''), redirect));

/** Each `@` is a command. */
const SHAPES = `@ | @ ¦ @ && @ ¦ @ || @ ¦ @; @ ¦ @\n@ ¦ @ & wait ¦ (@) ¦ { @; } ¦ cd odd && @ ¦ cd odd; @ ¦ (cd odd); @ ¦
  cd folder && @ ¦ echo $(@) ¦ echo "$(@)" ¦ x=$(@) ¦ cat <(@) ¦ echo \${x:-$(@)} ¦ echo "\${PWD/a/$(@)}" ¦
  cat <<E\n$(@)\nE ¦ cat <<'E'\n$(@)\nE ¦ cat <<-E\n\tE\n@ ¦ cat <<< "$(@)" ¦ if @; then @; fi ¦ [[ -n $(@) ]] ¦
  case $(@) in *) @;; esac ¦ for f in *.txt; do @; done ¦ for f in a.txt -o made; do @; done ¦ echo a #\\\n@ ¦
  cd odd && for f in *; do @; done ¦ for f in odd/*; do @; done ¦ f='-o made'; @ ¦ echo $(($(@))) ¦ echo $[$(@)] ¦
  while read -r f; do @; done < src/c.txt ¦ echo a#b; @ ¦ x='y[$(touch made)]'; echo $((x)); @ ¦ cat() { @; }; cat`;
const filled = (inner) =>
  fc.tuple(pick(SHAPES), inner, inner).map(([shape, ...parts]) => shape.replace(/@/g, () => parts.pop()));
const quoted = (text) => `'${text.replaceAll("'", "'\\''")}'`;

export const commandLine = fc.oneof(
  { weight: 4, arbitrary: command },
  { weight: 5, arbitrary: filled(command) },
  filled(filled(command)),
  fc.tuple(pick('bash -c ¦ sh -c ¦ eval'), filled(command)).map(([shell, line]) => `${shell} ${quoted(line)}`),
  command.map((line) => `echo \`${line}\``),
);
