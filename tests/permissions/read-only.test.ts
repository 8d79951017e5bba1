import { symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { judged, lines } from './helpers.ts';

const files = { 'a.txt': '', 'src/deep/b.txt': '', 'odd/-o': '', 'other/x': '', '~/outside.txt': '' };
const links = {
  out: '../home/outside.txt',
  'src/away': '../../home',
  'src/[leads]': '../../home/outside.txt',
  deep: 'src/deep',
};

test('lists, pipes, loops, substitutions and plain wrappers of reading commands run unasked', async () => {
  const cases = lines`
    cat a.txt | sort -r | uniq -c && echo done; ls
    (cd src && ls deep) || true
    for f in *.txt; do wc -l "$f"; done
    while IFS= read -r line; do echo "$line"; done < a.txt
    echo "$(cat a.txt)" \`pwd\`
    diff <(sort a.txt) <(sort src/deep/b.txt)
    cat <<'E'⏎$(rm a.txt)⏎E
    LC_ALL=C timeout 5 nice env TZ=UTC /usr/bin/sort a.txt
    bash -c 'cat a.txt'
    cat a.txt 2>&1 >/dev/null
    echo 'rm a.txt; > b' # rm a.txt
    sed -ne 1p a.txt
    sed -n '1,5{p;q}' a.txt
    git ls-files | grep -v test | xargs wc -l
    wc -l $(find src -name '*.txt')`;
  expect(await (await judged({ files })).commandsNot('run', cases)).toEqual([]);
});

test.each([
  [
    'a flag or operand that writes or runs something, however it is spelt',
    lines`
      sort -ro b a.txt
      sort --outp=b a.txt
      sort a.txt '-'o b
      sort --compress-program=x a.txt
      uniq a.txt b
      sed -ni p a.txt
      sed 's/a/b/w b' a.txt
      sed p -ne 'w b' a.txt
      awk '{print > "b"}' a.txt
      find . -delete
      rg --pre x a
      tree -o b
      date -s now
      arch -x86_64 touch b
      printf -v x y
      git branch new
      git diff --output=b
      git reflog -- expire
      git -c core.pager=x log
      cd odd && sort *
      for f in -o b; do sort $f; done
      echo -o b | xargs sort`,
  ],
  [
    'a write hidden in any part of the line',
    lines`
      ls; touch b
      ls & touch b
      ls |& tee b
      echo $(touch b)
      echo ＄{x:-$(touch b)}
      cat <(touch b)
      cat <<E⏎$(touch b)⏎E
      case a in a) touch b;; esac
      [[ -n $(touch b) ]]
      bash -c 'ls; touch b'`,
  ],
  [
    'a program that only has the name of a reading one, or is given potent variables',
    lines`
      ./cat a.txt
      PATH=. cat a.txt
      PATH=.; cat a.txt
      env LD_PRELOAD=x cat a.txt
      GIT_EXTERNAL_DIFF=x git diff`,
  ],
  [
    'a write through a descriptor that was opened for reading',
    lines`
      echo x < a.txt > /dev/stdin
      { echo x > /dev/fd/0; } < a.txt
      echo x 1< a.txt > /dev/stdout
      echo x < a.txt >&0 > /dev/stdout`,
  ],
  [
    'a read outside the project',
    lines`
      cat ~/outside.txt
      cat $HOME/outside.txt
      cat ../home/outside.txt
      cat < ../home/outside.txt
      cat out
      cat ou?
      cat src/[leads]
      cat src/away/../home/outside.txt
      cd src && cat away/outside.txt
      cd deep/../away && ls
      cd src && cat /proc/self/cwd/away/outside.txt
      cd .. && ls
      grep -R x src
      diff -rN src other
      strings @../home/outside.txt
      git -C .. status
      wc $(echo --files0-from=../home/outside.txt)
      echo --files0-from=../home/outside.txt | xargs wc
      find . -printf --files0-from=out | xargs wc
      ls ' --files0-from=out ' |& xargs wc
      ls | grep * | xargs wc
      ls | xargs wc <<< --files0-from=out`,
  ],
  [
    'a look at secret variables',
    lines`
      echo $GITHUB_TOKEN
      echo "＄{MY_API_KEY:-}"
      env
      jq -n env
      awk 'BEGIN{print ENVIRON["A"]}'`,
  ],
])('%s asks', async (_kind, cases) => {
  expect(await (await judged({ files, links })).commandsNot('ask', cases)).toEqual([]);
});

test('a pattern that matches a name which is not valid text asks', async ({ skip }) => {
  if (process.platform !== 'linux') skip();
  const p = await judged({ files });
  symlinkSync(p.path('~/outside.txt'), Buffer.from(`${p.cwd}/other/\xff`, 'latin1'));
  expect((await p.verdict('cat other/*')).answer).toBe('ask');
});

const UNANALYSABLE = lines`
  $program a.txt
  $(echo ls)
  l? a.txt
  eval ls
  IFS=x; ls
  PS4='$(ls)'; ls
  declare -n a=b; ls
  echo ＄{!name}
  echo ＄{name@P}
  ls 'unclosed
  if ls; then
  l\⏎s
  echo ls | sh
  echo ls | bash -s x
  echo ls | bash /dev/stdin
  source <(echo ls)
  bash -c "$script"
  alias ls=x
  trap ls EXIT`.concat('ls\u00a0-l', 'ls\r', `${'echo $('.repeat(5000)}ls${')'.repeat(5000)}`, 'ls;'.repeat(2000));

test("what can't be analysed asks, in the sandbox too and under rules for each of its programs", async () => {
  const allow = 'ls echo eval sh bash source declare alias trap'.split(' ').map((name) => `Bash(${name} *)`);
  const p = await judged({ files, allow, sandbox: {} });
  for (const mode of ['default', 'acceptEdits']) expect(await p.commandsNot('ask', UNANALYSABLE, mode)).toEqual([]);
  expect(await p.verdict('eval ls')).toMatchObject({
    reason: "it can't be fully analysed: it uses eval (outside the sandbox)",
    remedies: [],
  });
});

test("what can't be analysed runs under a rule for all of Bash, or for that very line", async () => {
  expect(await (await judged({ allow: ['Bash'] })).commandsNot('run', UNANALYSABLE)).toEqual([]);
  const p = await judged({ allow: ['Bash(eval "$(direnv export bash)")'] });
  expect((await p.verdict('eval "$(direnv export bash)"')).answer).toBe('run');
});

test("what can't be analysed asks even under a bypass, if it could hide a denied command", async () => {
  const p = await judged({ deny: ['Bash(curl *)'], mode: 'bypassPermissions' });
  expect(await p.commandsNot('mustAsk', UNANALYSABLE)).toEqual([]);
});

test('arithmetic on variables, functions and moves to unknown folders are not taken for reading', async () => {
  const cases = lines`
    echo $((x))
    [[ $x -eq 1 ]]
    echo ＄{a[x]}
    echo ＄{a:x}
    ls() { echo; }; ls
    cd "$x" && ls
    cd - && ls
    ls > $x`;
  expect(await (await judged()).commandsNot('ask', cases)).toEqual([]);
});

test('a long variable name does not hang the gate', async () => {
  expect((await (await judged()).verdict(`read ${'a'.repeat(200)}-`)).answer).toBe('ask');
});
