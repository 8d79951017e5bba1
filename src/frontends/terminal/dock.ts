import { CURSOR_MARKER } from '@earendil-works/pi-tui/dist/tui.js';
import { draftOf, isShell, type Message, withoutSecrets } from '../../service/message.ts';
import type { Conversation } from './conversation.ts';
import { KEY_HELP } from './keymap.ts';
import { clip, plain, visibleWidth } from './look/layout.ts';
import type { Look } from './look/look.ts';
import type { AppParts } from './parts.ts';
import { renderView } from './transcript/view.ts';

const MAX_QUEUED_ROWS = 4;
const MAX_PANEL_ROWS = 10;

/** All that stands below the transcript, in at most `height` rows. */
export function renderDock(app: AppParts, width: number, height: number): string[] {
  const { look, dialogs, conversation } = app;
  const dialog = dialogs.current;
  const footer = conversation ? [conversation.footer.render(width, look, leadOf(app))] : [];
  const typing = conversation && (!dialog || app.draft.text !== '') ? typingRows(app, width) : [];
  if (!dialog) {
    const working =
      conversation && app.isBusy
        ? conversation.activity.render(width, look, conversation.session.canSendToBackground)
        : [];
    const above = conversation ? [...working, ...panelRows(conversation, width, look), ...queuedRows(app, width)] : [];
    return fitted(['', ...above, ...typing, ...footer], height);
  }
  const rule = look.theme.rule('─'.repeat(width));
  const aside = dialogs.hasKeyboard
    ? []
    : [look.theme.warn(clip(`  ${look.t('Your draft has the keys. Tab answers this instead.')}`, width))];
  const queued = queuedRows(app, width).slice(0, -1);
  const below = [...aside, ...(typing.length > 0 ? typing : [rule]), ...queued, ...footer];
  const room = { width, height: Math.max(4, height - below.length - 2), isFocused: dialogs.hasKeyboard };
  const label = dialogs.isWaiting ? clip(`── ${look.t('Waiting for your answer')} `, width) : '';
  const top = label && look.theme.warn(label + '─'.repeat(Math.max(0, width - visibleWidth(label))));
  return fitted(['', top || rule, ...dialogs.render(room, look), ...below], height);
}

function typingRows({ draft, composer, keymap, dialogs, look, outbox }: AppParts, width: number): string[] {
  const placeholder = look.t(
    outbox.isSteerable ? 'Type to steer' : outbox.isBusy ? 'Type what comes next' : 'Ask for anything',
  );
  const remark = draft.hasFolds ? 'ctrl+o unfolds the paste' : isShell(draft.text) && 'enter runs this in the shell';
  const hint = remark ? [look.theme.muted(clip(`  ${look.t(remark)}`, width))] : [];
  const help = keymap.isHelpShown
    ? renderView({ kind: 'table', rows: KEY_HELP }, width - 2, look).map((row) => `  ${row}`)
    : [];
  return [
    ...draft.render(width, look, { isFocused: !dialogs.hasKeyboard, placeholder }),
    ...composer.completion.render(width, look),
    ...help,
    ...hint,
  ];
}

function leadOf({ keymap, composer, isVisiting, look: { theme, t } }: AppParts): string | undefined {
  if (keymap.isAboutToQuit) return theme.warn(t('ctrl+c again quits'));
  if (isVisiting) return theme.accent(t('esc goes back'));
  return composer.vim && theme.accent(composer.vim.isNormal ? 'NORMAL' : 'INSERT');
}

function panelRows({ liveState }: Conversation, width: number, look: Look): string[] {
  return [...liveState.panels.values()].flatMap((view) => renderView(view, width, look).slice(0, MAX_PANEL_ROWS));
}

function queuedRows({ outbox, conversation, look: { theme, t } }: AppParts, width: number): string[] {
  const row = (when: string, message: Message): string =>
    clip(`  ${theme.muted(t(when))} ${plain(withoutSecrets(draftOf(message), conversation?.session.context))}`, width);
  const rows = [
    ...outbox.steering.map((message) => row('next step:', message)),
    ...outbox.followUps.map((message) => row('after this:', message)),
  ];
  const more = rows.length > MAX_QUEUED_ROWS ? `+${rows.length - MAX_QUEUED_ROWS} · ` : '';
  return rows.length > 0
    ? [...rows.slice(-MAX_QUEUED_ROWS), theme.muted(clip(`  ${more}${t('up edits')}`, width))]
    : [];
}

/** Drops rows from the top, but never the one with the cursor. */
function fitted(rows: string[], height: number): string[] {
  const cursor = rows.findIndex((row) => row.includes(CURSOR_MARKER));
  const start = Math.max(0, Math.min(rows.length - height, cursor === -1 ? Infinity : cursor));
  return rows.slice(start, start + height);
}
