import { beforeEach, describe, expect, test } from 'vitest';
import { job, needSandbox, processesWith, SETTINGS } from '../../host/sandbox/support.ts';
import { container, farProject } from '../../support/hosts.ts';
import { need } from '../../support/programs.ts';
import { BYPASS, isRunning, scratchOf, until } from '../../support/project.ts';
import { redirect, site } from '../web/support.ts';
import { browse, browsing, offlineNpm } from './support.ts';

const PAGE = `<title>Shop</title>
<button onclick="out.textContent = confirm('Sure?') ? 'Bought' : 'Not bought'">Buy</button>
<form onsubmit="out.textContent = 'Hello ' + who.value; return false"><label>Name <input id="who"></label></form>
<p id="out">Nothing yet</p><img src="/lost.png" alt="">
<script>console.log('%s in %d ms', 'ready', 5); missing();</script>`;

const SERVER = `require('http').createServer(({ url }, response) => {
  response.writeHead(url === '/' ? 200 : 404, { 'content-type': 'text/html', 'cache-control': 'max-age=600' }).end(require('fs').readFileSync('index.html'));
}).listen(18741, '127.0.0.1', () => require('fs').writeFileSync('up', ''));`;

const UNCONFINED = {
  sandbox: { mode: 'off' },
  permissions: { allow: ['Browser(chrome)', 'Browser(domain:127.0.0.1)'] },
};

const refOf = (snapshot, element) => new RegExp(`${element} \\[(\\w+)\\]`).exec(snapshot)[1];

describe('with Chromium', () => {
  beforeEach((context) => void need('chromium', context));

  test("in acceptEdits the model uses a confined server's page with no approval, and the user can open it too", async (context) => {
    needSandbox(context);
    const { p, session, asked, take } = await browsing({ files: { 'index.html': PAGE, 'server.cjs': SERVER } });
    const events = [];
    session.subscribe((event) => events.push(event));
    await take(job('node server.cjs'));
    await until(() => p.exists('up'));
    const [page] = await take(browse('open', { url: 'localhost:18741' }));
    expect(page).toMatch(/^http:\/\/localhost:18741\/ Shop\nbutton "Buy"/);
    expect(page).toContain('Uncaught ReferenceError: missing is not defined at http://localhost:18741/:5');
    expect(page).toContain('Request failed: GET http://localhost:18741/lost.png (404)');

    const buy = refOf(page, 'button "Buy"');
    const [dismissed, accepted, typed, snapshot, log] = await take(
      browse('click', { ref: buy }),
      browse('click', { ref: buy, accept: true, until: 'Bought' }),
      browse('type', { ref: refOf(page, 'textbox "Name"'), text: 'Ada', key: 'Enter', until: 'Hello' }),
      browse('snapshot'),
      browse('console'),
      browse('screenshot', { width: 400 }),
    );
    expect(dismissed).toMatch(/Dialog \(confirm, dismissed.*Sure\?/);
    expect(accepted).toMatch(/^Changes on the page:\n- .*Not bought\n\+ .*: Bought\n/);
    expect(typed).toContain('Hello Ada');
    expect(snapshot).toMatch(/button "Buy".*Hello Ada$/s);
    expect(log).toContain('Console log: ready in 5 ms');
    expect(p.model.requests.at(-1).turns.at(-1)).toMatchObject({
      text: expect.stringContaining('400x720'),
      images: [{ mediaType: 'image/png' }],
    });

    p.write('index.html', '<h1>Mended</h1>');
    const [reloaded, stale] = await take(browse('open'), browse('click', { ref: buy }));
    expect(reloaded).toMatch(/heading "Mended" \S+ level=1$/);
    expect(stale).toContain('Take a snapshot');
    await until(async () => (await fetch('http://127.0.0.1:18741').catch(() => ({}))).ok);
    expect(asked).toEqual([]);
    const calls = events.filter(({ type, effects }) => type === 'call' && effects[0].kind !== 'session');
    expect(calls.map(({ decision }) => decision.confined)).toEqual([true, true]);

    const profile = `--user-data-dir=${scratchOf(p.model.requests[0])}`;
    expect(processesWith(profile)).not.toEqual([]);
    await session.close();
    await until(() => processesWith(profile).length === 0);
  });

  test.for([
    ['in the sandbox', {}],
    ['with no sandbox', UNCONFINED],
  ])('%s, each host that a page reaches asks, and Chrome itself reaches none', async ([, settings], context) => {
    if (!settings.sandbox) needSandbox(context);
    const web = await site({
      '/': `<form><input autocomplete="email"><input name="city"><input type="password"></form><img src="http://ads.test/">
        <script>new WebSocket('ws://live.test/').onerror = () => document.body.append('Offline')</script>`,
      '/away': redirect('http://elsewhere.test/'),
    });
    const hostOf = ({ effects }) => effects[0].host;
    const { asked, take } = await browsing({
      settings,
      env: { HTTP_PROXY: web.url, HTTPS_PROXY: web.url },
      answer: (request) => hostOf(request) === 'shop.test',
    });
    const [page, away] = await take(
      browse('open', { url: 'http://shop.test/', until: 'Offline' }),
      browse('open', { url: 'http://shop.test/away' }),
    );
    expect(page).toMatch(/textbox.*ads\.test.*the user declined/s);
    expect(away).toMatch(/^Could not open.*elsewhere\.test.*the user declined/s);
    expect(asked.map(hostOf).sort()).toEqual(['ads.test', 'elsewhere.test', 'live.test', 'shop.test']);
    expect([...new Set(web.requests.map(({ url }) => url.host))]).toEqual(['shop.test']);
  });

  test('plan mode can look at a page but not act on it, and no download or file gets through', async (context) => {
    needSandbox(context);
    const web = await site({
      '/': '<button onclick="fetch(`/bought`)">Buy</button>',
      '/file': redirect('file:///etc/hostname'),
      '/zip': { headers: { 'content-disposition': 'attachment' }, body: 'x' },
    });
    const { take } = await browsing({
      settings: { sandbox: { allowedPorts: [web.port] }, permissions: { allow: ['Browser'] } },
      options: { permissionMode: 'plan' },
    });
    const [page] = await take(browse('open', { url: web.url }));
    const ref = refOf(page, 'button "Buy"');
    const acts = await take(
      browse('click', { ref }),
      browse('type', { ref, text: 'x' }),
      browse('press', { key: 'a' }),
    );
    for (const result of acts) expect(result).toContain('plan mode allows no changes');
    const opened = await take(...['/file', '/zip'].map((path) => browse('open', { url: web.url + path })));
    for (const result of opened) expect(result).toMatch(/^Could not open/);
  });

  test('an interrupt ends the wait for a server, and a browser that has crashed starts again', async () => {
    const web = await site({ '/': '<h1>Home</h1>', '/slow': () => {} });
    const { p, session, take } = await browsing({ settings: UNCONFINED });
    p.model.add(browse('open', { url: `${web.url}/slow` }));
    const turn = session.prompt('go');
    await until(() => web.requests.length > 0);
    session.interrupt();
    await turn;
    expect(await take(browse('open', { url: web.url }))).toEqual([expect.stringContaining('heading "Home"')]);

    const started = processesWith(`--user-data-dir=${scratchOf(p.model.requests[0])}`).map(Number);
    for (const pid of started) if (isRunning(pid)) process.kill(pid, 'SIGKILL');
    await until(() => !started.some(isRunning));
    const [crashed, again] = await take(browse('snapshot'), browse('open'));
    expect(crashed).toContain('open starts it again');
    expect(again).toContain('heading "Home"');
  });

  test("on another machine it opens that machine's localhost, and refuses other hosts", async (context) => {
    const web = await site({ '/': '<h1>Far</h1>' });
    const script = [browse('open', { url: web.url }), browse('open', { url: 'http://shop.test' }), 'Over.'];
    const p = await farProject(await container(context), { script, localFiles: { [SETTINGS]: {} } });
    const env = { PATH: `${p.box.bin}:${offlineNpm(p.here).PATH}` };
    expect(await p.run(['-p', 'go', BYPASS], { env })).toMatchObject({ status: 0 });
    expect(p.results()).toEqual([expect.stringContaining('heading "Far"'), expect.stringContaining('Use WebFetch')]);
  });
});

test('what cannot be done is refused before a browser starts, with the way to do it', async () => {
  const { asked, take } = await browsing({
    settings: { chromePath: '/nowhere/chrome' },
  });
  const results = await take(
    ...['file:///etc/hostname', 'chrome://settings', 'view-source:http://localhost', 'localhost:1'].map((url) =>
      browse('open', { url }),
    ),
    browse('click', { ref: 'e1' }),
    browse('click', { ref: 'e1 >> text=Buy' }),
  );
  const advice = ['Serve their folder', 'not an http', 'not an http', 'chromePath', 'No page is open', 'such as e12'];
  expect(results).toEqual(advice.map((text) => expect.stringContaining(text)));
  expect(asked).toEqual([]);
});
