// Written and labelled by a model, before any search was run. An answer is `file#heading`, in npm 10.9.2's docs/content.

const command = (name, heading = 'Description') => `commands/npm-${name}.md#${heading}`;
const field = (heading) => `configuring-npm/package-json.md#${heading}`;
const option = (heading) => `using-npm/config.md#${heading}`;
const guide = (name, heading = 'Description') => `using-npm/${name}.md#${heading}`;
const file = (name, heading = 'Description') => `configuring-npm/${name}.md#${heading}`;

const LABELLED = [
  ['How do I force one of my transitive dependencies to a different version?', field('overrides')],
  [
    'How can I make sure this repo never gets published by accident?',
    field('private'),
    guide('registry', 'How can I prevent my package from being published in the official registry?'),
  ],
  ['How do I say which Node versions my library supports?', field('engines')],
  [
    'I want people to get a terminal command when they install my package',
    field('bin'),
    file('folders', 'Executables'),
  ],
  [
    'Where should test frameworks and build tools be listed so my users do not download them?',
    field('devDependencies'),
  ],
  ['My plugin needs the app that uses it to provide React. How do I declare that?', field('peerDependencies')],
  ['Can the install carry on if one dependency fails to compile?', field('optionalDependencies')],
  ['How do I mark my module as not working on Windows?', field('os')],
  ['What do I put for the licence of closed source company code?', field('license')],
  ['Are capital letters allowed in what I call my package?', field('name')],
  ['How do I add a sponsor link to my project?', field('funding')],
  [
    'Can I depend on a library that lives in another folder on my disk?',
    field('Local Paths'),
    guide('package-spec', 'Folders'),
  ],
  ['How do I ship copies of my dependencies inside my own tarball?', field('bundleDependencies')],
  ['Which file gets loaded when somebody requires my module?', field('main')],
  [
    'How do I choose what ends up in the published archive?',
    field('files'),
    command('publish', 'Files included in package'),
    guide('developers', 'Keeping files *out* of your Package'),
  ],
  [
    'What do the caret and tilde in front of version numbers mean?',
    field('dependencies'),
    command('update', 'Caret Dependencies'),
    command('update', 'Tilde Dependencies'),
  ],
  ['How can a peer dependency be made not required?', field('peerDependenciesMeta')],
  [
    'How do I point a dependency at a particular branch of a git repo?',
    field('Git URLs as Dependencies'),
    field('GitHub URLs'),
    guide('package-spec', 'git urls'),
  ],
  ['What is the best way to install on a build server so it matches the lock file exactly?', command('ci')],
  ['How do I check my project for known security holes?', command('audit'), command('audit', 'Examples')],
  ['How can I confirm that downloaded packages were not tampered with?', command('audit', 'Audit Signatures')],
  ['Which of my libraries have newer releases available?', command('outdated'), command('outdated', 'An example')],
  ['Why is this package in my node_modules? What pulled it in?', command('explain')],
  ['I have several copies of the same library in my tree. How do I collapse them?', command('dedupe')],
  ['How do I warn people to stop using an old release of mine?', command('deprecate')],
  ['I published something by mistake. Can I take it down?', command('unpublish'), command('unpublish', 'Warning')],
  [
    'How do I release a beta without everyone getting it by default?',
    command('dist-tag'),
    command('dist-tag', 'Purpose'),
    option('tag'),
  ],
  [
    'How can I try my library inside another project while I am still working on it?',
    command('link'),
    guide('developers', 'Link Packages'),
  ],
  ['How do I let a colleague publish my package too?', command('owner')],
  ['Which account am I signed in as?', command('whoami')],
  ['How do I get rid of leftover modules that are no longer in package.json?', command('prune')],
  ['I upgraded Node and my native modules broke. How do I recompile them?', command('rebuild')],
  ['How do I see what changed between two releases of a library?', command('diff')],
  ['How do I turn on two factor authentication for my account?', command('profile'), command('profile', 'Details')],
  ['My access key leaked. How do I revoke it?', command('token')],
  ['How do I get tab completion in zsh?', command('completion')],
  ['Is there a health check that tells me if my setup is broken?', command('doctor')],
  ['Compliance wants an inventory of all the software components we use', command('sbom')],
  ['How do I change a value in package.json from a shell script?', command('pkg')],
  ['How do I pass extra flags through to one of my scripts?', command('run-script')],
  ['How do I run a tool once without adding it to my project?', command('exec'), 'commands/npx.md#Description'],
  ['How do I bump the patch number and tag the commit in one go?', command('version')],
  ['How do I start a brand new project?', command('init'), command('init', 'Examples')],
  ['Do I ever need to wipe the download cache?', command('cache', 'Details'), command('cache')],
  ['How do I look up details of a package without installing it?', command('view')],
  ['How do I stop packages from running their own code when I install them?', option('ignore-scripts')],
  ['How do I pin versions with no caret when adding a dependency?', option('save-exact'), option('save-prefix')],
  ['Our company has its own root certificate. How do I make npm trust it?', option('cafile'), option('ca')],
  ['I am behind a corporate proxy and nothing downloads', option('proxy'), option('https-proxy')],
  ['Can I install on a plane with no internet?', option('offline'), option('prefer-offline')],
  ['How do I get the versions as they were on a certain day last year?', option('before')],
  ['How do I skip development packages when deploying?', option('omit'), option('production')],
  ['How do I get past peer dependency conflicts the way old npm did?', option('legacy-peer-deps')],
  ['How do I silence the nag about a new npm being available?', option('update-notifier')],
  ['Can my scripts use bash on Windows in place of cmd?', option('script-shell')],
  ['How can I preview what a command would do without it changing anything?', option('dry-run')],
  ['Downloads give up too soon on my slow connection', option('fetch-timeout'), option('fetch-retries')],
  [
    'How do I make the security check fail only for serious problems?',
    option('audit-level'),
    command('audit', 'Exit Code'),
  ],
  ['How do I prove that my release was built by GitHub Actions?', option('provenance')],
  ['How do I hide the message asking for donations after installing?', option('fund')],
  ['Can I set options through env vars?', guide('config', 'Environment Variables')],
  ['How do I have something run automatically before my build script?', guide('scripts', 'Pre & Post Scripts')],
  ['How can a script read the version of the package it belongs to?', guide('scripts', 'package.json vars')],
  [
    'Why does my cleanup hook not fire when the package is removed?',
    guide('scripts', 'A Note on a lack of npm uninstall scripts'),
  ],
  [
    'How do I set up a monorepo?',
    guide('workspaces'),
    guide('workspaces', 'Defining workspaces'),
    guide('workspaces', 'Getting started with workspaces'),
    field('workspaces'),
  ],
  [
    'How do I add a library to just one of the sub-projects in my repo?',
    guide('workspaces', 'Adding dependencies to a workspace'),
  ],
  [
    'How do I fetch our @company packages from our own server and the rest from the public one?',
    guide('scope', 'Associating a scope with a registry'),
  ],
  [
    'Where do I find the debug output after a crash?',
    guide('logging'),
    guide('logging', 'Setting Log File Location'),
    option('logs-dir'),
  ],
  ['Could my password end up in the logs?', guide('logging', 'Logs and Sensitive Information')],
  ['What does npm track about me?', guide('registry', 'Does npm send any information about me back to the registry?')],
  [
    'How do I get npm itself off my computer completely?',
    guide('removal', 'Synopsis'),
    guide('removal', 'More Severe Uninstalling'),
  ],
  [
    'Can I have two versions of the same library side by side under different names?',
    guide('package-spec', 'Aliases'),
    command('install'),
  ],
  ['Should I check the lock file into git?', file('package-lock-json')],
  [
    'Where on disk do globally installed things go?',
    file('folders', 'tl;dr'),
    file('folders', 'Node Modules'),
    file('folders', 'prefix Configuration'),
    file('folders', 'Global Installation'),
    'commands/npm.md#Directories',
  ],
  [
    'How do I write credentials for a private registry in my settings file?',
    file('npmrc', 'Auth related configuration'),
  ],
];

/** Every third question may be used to tune the search. The rest are held out. */
export const QUESTIONS = LABELLED.map(([text, ...answers], at) => ({
  text,
  answers,
  set: at % 3 === 0 ? 'tuning' : 'held-out',
}));

/** Nothing in the documents answers these. The first five may be used to tune. */
export const OFF_TOPIC = [
  'What is the best way to roast a chicken?',
  'Who won the world cup in 1998?',
  'How do I treat a sprained ankle?',
  'How far away is the moon?',
  'How do I center a div with flexbox?',
  'What should I pack for a week in Iceland?',
  'Why are my tomato leaves turning yellow?',
  'How do I teach a puppy to sit?',
  'When did the Roman empire fall?',
  'How do I add an index to a Postgres table?',
];
