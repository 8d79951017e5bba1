import type { Card, CardAction, CardItem } from '../../../../service/portable.ts';
import { Icon } from '../icon.tsx';

type Run = (action: CardAction) => void;

const STATUS = { pending: 'To do', active: 'Under way', done: 'Done' };

/** A feature's standing state, with the commands that manage it. */
export function CardView({ card, run }: { card: Card; run: Run }) {
  const { title, status, text, items = [], meters = [], actions = [] } = card;
  return (
    <section class="card" aria-label={title}>
      <div class="card-head">
        <h2>{title}</h2>
        {status && <span class={`tag ${status.tone}`}>{status.text}</span>}
      </div>
      {text && <p>{text}</p>}
      {grouped(items).map((group) => (
        <div>
          {group[0]?.group && <h3>{group[0].group}</h3>}
          <ul>
            {group.map((item) => (
              <Item item={item} run={run} />
            ))}
          </ul>
        </div>
      ))}
      {meters.map(({ label, text, share }) => (
        <label class="meter small">
          <span>{label}</span>
          <span class="muted">{text}</span>
          <progress value={share} />
        </label>
      ))}
      {actions.length > 0 && (
        <div class="answers">
          <Actions actions={actions} run={run} />
        </div>
      )}
    </section>
  );
}

const Item = ({ item: { text, detail, status, actions = [] }, run }: { item: CardItem; run: Run }) => (
  <li class={`item ${status ?? 'fact'}`}>
    {status && <Icon name={status} />}
    <div>
      <span>
        {status && <span class="unseen">{STATUS[status]}: </span>}
        {text}
      </span>
      {detail && <span class="muted">{detail}</span>}
    </div>
    <Actions actions={actions} run={run} />
  </li>
);

const Actions = ({ actions, run }: { actions: CardAction[]; run: Run }) => (
  <>
    {actions.map((action) => (
      <button type="button" class="button quiet" onClick={() => run(action)}>
        {action.label}
      </button>
    ))}
  </>
);

function grouped(items: CardItem[]): CardItem[][] {
  const groups: CardItem[][] = [];
  for (const item of items) {
    const last = groups.at(-1);
    if (last && last[0]?.group === item.group) last.push(item);
    else groups.push([item]);
  }
  return groups;
}
