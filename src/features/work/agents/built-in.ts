import { splitFrontmatter } from '../../../util/index.ts';
import { PROFILE_FORMAT, type Profile, profileOf } from './profile.ts';
import coder from './profiles/coder.md';
import explore from './profiles/explore.md';
import general from './profiles/general-purpose.md';
import oracle from './profiles/oracle.md';
import plan from './profiles/plan.md';
import reviewer from './profiles/reviewer.md';
import verify from './profiles/verify.md';
import worker from './profiles/worker.md';
import writer from './profiles/writer.md';

const TEXTS = [general, coder, explore, plan, verify, reviewer, oracle, writer, worker];

export const builtInProfiles = (): Promise<Profile[]> =>
  Promise.all(
    TEXTS.map((text) =>
      splitFrontmatter(text, PROFILE_FORMAT.fields).then(({ fields, body }) => profileOf(fields, body)),
    ),
  );
