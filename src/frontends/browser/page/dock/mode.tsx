import type { PermissionMode } from '../../../../service/client.ts';
import type { Session } from '../data/session.ts';

const LABELS: Record<PermissionMode, string> = {
  default: 'Ask first',
  acceptEdits: 'Accept edits',
  auto: 'Auto',
  plan: 'Plan',
  dontAsk: 'Never ask',
  bypassPermissions: 'Bypass',
};

/** A bypass is left here, but entered only by `/bypass`: an arrow key should not be enough. */
export const ModeSelect = ({ session, mode }: { session: Session; mode: PermissionMode }) => (
  <select
    class={mode === 'bypassPermissions' ? 'chip bad' : 'chip'}
    aria-label="Permission mode"
    value={mode}
    onChange={({ currentTarget }) => session.setMode(currentTarget.value as PermissionMode)}
  >
    {Object.entries(LABELS).map(
      ([value, label]) => (value !== 'bypassPermissions' || value === mode) && <option value={value}>{label}</option>,
    )}
  </select>
);
