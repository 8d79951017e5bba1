import { expect, test } from 'vitest';
import { judged, lines, MODES } from './helpers.ts';

test.each([
  ['Bash(npm test)', ['npm test', 'npm  "test"'], ['npm test -u', 'npm testx', 'npm']],
  ['Bash(make *)', ['make', 'make a b'], ['makeself', './make']],
  ['Bash(make:*)', ['make', 'make a b'], ['makeself']],
  ['Bash(make*)', ['make', 'makeself'], ['cmake']],
  ['Bash(git * main)', ['git merge main', 'git push origin main'], ['git merge main2', 'git merge main x']],
  ['Bash(rm \\*.log)', ['rm *.log'], ['rm a.log']],
  ['Bash(A=1 make)', ['A=1 make'], ['A=2 make', 'make']],
  ['Bash(find *)', ['find .'], ['find . -delete', 'find . -exec rm {} +']],
  ['Bash(*)', ['make', 'a | b > c'], []],
])('%s admits %j and not %j', async (rule, admitted, others) => {
  const p = await judged({ allow: [rule] });
  expect(await p.commandsNot('run', admitted)).toEqual([]);
  expect(await p.commandsNot('ask', others)).toEqual([]);
});

test('a chain whose parts are each allowed or read-only needs no prompt', async () => {
  const p = await judged({ files: { 'src/a': '' }, allow: ['Bash(npm test *)', 'Bash(make)'] });
  const cases = lines`
    make && npm test -- -u 2>&1 | tail -5
    cd src && make
    CI=1 timeout 60 nice nohup npm test
    time command make
    ls | xargs npm test
    bash -c 'make; npm test'`;
  expect(await p.commandsNot('run', cases)).toEqual([]);
});

test('an allow rule admits nothing that is joined to its command', async () => {
  const p = await judged({ files: { '~/a': '' }, allow: ['Bash(npm test *)'] });
  const joined = ['&&', '||', ';', '|', '|&', '&', '\n'].map((operator) => `npm test ${operator} touch x`);
  const cases = lines`
    npm test $(touch x)
    npm test "\`touch x\`"
    npm test <(touch x)
    npm test <<E⏎$(touch x)⏎E
    npm test > x
    npm test < ~/a
    npm test; cat ~/a
    NODE_OPTIONS=x npm test
    env PATH=. npm test
    export PATH=.; npm test
    ./npm test
    sudo npm test
    npm() { ls; }; npm test`;
  expect(await p.commandsNot('ask', [...joined, ...cases])).toEqual([]);
});

test.each(MODES)('in %s mode a deny rule sees through paths, quotes, wrappers and variables', async (mode) => {
  const p = await judged({ mode, allow: ['Bash'], deny: ['Bash(rm *)', 'Bash(git push *)'] });
  const cases = lines`
    /bin/rm x
    \rm x
    r''m x
    A=1 rm x
    env -i A=1 rm x
    env -S 'rm x'
    sudo -u me rm x
    timeout --signal=KILL 5 rm x
    ls | xargs -I{} rm {}
    ls | xargs -I{} sh -c 'rm {}'
    find . -exec rm {} \;
    bash -lc 'ls; rm x'
    bash -c -o pipefail 'rm x'
    eval 'rm x'
    echo $(rm x)
    f() { rm x; }
    for a in b; do rm $a; done
    c=rm; $c x
    git -C src push
    git -c a=b --no-pager push origin
    s=push; git $s`;
  expect(await p.commandsNot('refuse', cases)).toEqual([]);
});

test('a word that is only known when it runs asks if it could complete a denied command', async () => {
  const deny = ['Bash(git push *)', 'Bash(rm -rf *)', 'Bash(docker * --privileged)'];
  const p = await judged({ mode: 'bypassPermissions', deny });
  const could = ['git $x', 'git -C src $(cat a)', 'echo push | xargs git', 'git pu*', 'rm $x a', 'docker run $x'];
  expect(await p.commandsNot('mustAsk', could)).toEqual([]);
  expect(await p.commandsNot('run', ['git log $x', 'rm build/*.o', 'echo git push', 'gitk $x', 'rmdir a'])).toEqual([]);
});

test('a rule for a program named like an input field is about that program', async () => {
  const p = await judged({ deny: ['Bash(command:*)'] });
  expect((await p.verdict('ls')).answer).toBe('run');
  expect((await p.verdict('command ls')).answer).toBe('refuse');
});

test('a redirect is an edit: asked for, accepted by the mode, or admitted by an Edit rule', async () => {
  const p = await judged({ allow: ['Edit(logs/**)'] });
  const writes = ['>', '>>', '>|', '&>', '&>>', '2>', '<>', '>&'].map((operator) => `ls ${operator} out`);
  expect(await p.commandsNot('ask', writes)).toEqual([]);
  expect(await p.commandsNot('refuse', writes, 'plan')).toEqual([]);
  expect(await p.commandsNot('run', writes, 'acceptEdits')).toEqual([]);
  expect(await p.commandsNot('ask', ['ls > ~/out', 'cd .. && ls > out'], 'acceptEdits')).toEqual([]);
  expect(await p.verdict('ls > logs/a')).toMatchObject({ answer: 'run', writes: [p.path('logs/a')] });
});

test('a redirect cannot make up a name that the gate has not seen, or one that a pattern turns into a flag', async () => {
  const p = await judged({ files: { 'mcp.json': '' }, mode: 'acceptEdits' });
  const cases = ['for f in m*; do echo > ".m$f"; done', 'echo > ./--pre=sh; rg x *'];
  expect(await p.commandsNot('ask', cases)).toEqual([]);
});

test('a command that writes to a protected path asks even under a bypass', async () => {
  const p = await judged({ files: { '.git/config': '' }, links: { l: '.git' }, mode: 'bypassPermissions' });
  const cases = lines`
    echo x >> ~/.bashrc
    echo x >> "$HOME/.bashrc"
    f=.mcp.json; echo x > $f
    echo x > l/config
    cd .git && echo x > config
    echo x | sudo tee .claude/settings.json
    cp a/.mcp.json .
    sed -i s/a/b/ .git/config
    dd of=.git/config
    rm -rf .git`;
  expect(await p.commandsNot('mustAsk', cases)).toEqual([]);
});

test.each([
  ['default', 'ls', 'run', 'nothing'],
  ['default', 'npm test', 'run', undefined],
  ['default', 'make', 'ask', undefined],
  ['default', 'docker ps', 'ask', undefined],
  ['acceptEdits', 'npm test', 'run', 'project'],
  ['acceptEdits', 'make', 'run', 'project'],
  ['acceptEdits', 'make > /tmp/harness-no-such-name', 'run', 'project'],
  ['acceptEdits', 'docker ps | head', 'run', undefined],
  ['acceptEdits', 'docker ps; make', 'run', 'project'],
  ['acceptEdits', 'docker ps > /tmp/harness-no-such-name', 'ask', undefined],
  ['acceptEdits', 'git push', 'askPerson', undefined],
  ['auto', 'npm install', 'run', 'project'],
  ['auto', 'npm install -g a', 'askPerson', undefined],
  ['plan', 'npm test', 'refuse', undefined],
  ['bypassPermissions', 'make', 'run', undefined],
])('with a sandbox, in %s mode, %s gets "%s" (confined to: %s)', async (mode, command, answer, confine) => {
  const p = await judged({ mode, allow: ['Bash(npm test)'], sandbox: { excludedCommands: ['docker'] } });
  const verdict = await p.verdict(command);
  expect(verdict.answer).toBe(answer);
  if (answer === 'run') expect(verdict.confine).toBe(confine);
});

test('leaving the sandbox needs a person, and is refused when it is set to always', async () => {
  const leave = async (mode) => (await judged({ sandbox: { mode } })).verdict('make', 'auto', 'outside');
  expect((await leave('auto')).answer).toBe('askPerson');
  expect((await leave('always')).answer).toBe('refuse');
});
