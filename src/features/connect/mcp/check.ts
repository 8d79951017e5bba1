import type { Checkup, Finding } from '../../../plugin/index.ts';
import { stateOf } from './report.ts';
import { Server } from './server.ts';
import { findServers } from './sources.ts';

/** Connects to every server that a session would. */
export async function checkServers({ host, workspace, setup, plugins }: Checkup): Promise<Finding[]> {
  const { definitions, faults } = await findServers(host, setup, plugins);
  const findings = await Promise.all(
    definitions.map((definition) => check(new Server(definition, { local: host, workspace, setup }))),
  );
  const unread = faults.map(
    (detail): Finding => ({ subject: 'MCP', status: 'broken', detail, remedy: 'Correct that file.' }),
  );
  return [...unread, ...findings];
}

async function check(server: Server): Promise<Finding> {
  await server.settle();
  const { name, status, definition } = server;
  const found = { subject: `MCP ${name}`, detail: `${stateOf(server).replace(/^./, (first) => first.toUpperCase())}.` };
  await server.disconnect();
  if (status === 'needs-auth')
    return { ...found, status: 'warning', remedy: 'Its tools work once you have signed in.' };
  if (status === 'failed')
    return {
      ...found,
      status: 'broken',
      remedy: `See "harness mcp logs ${name}", and its entry in ${definition.source}.`,
    };
  return definition.unset?.length && status === 'connected'
    ? { ...found, status: 'warning', remedy: `Set ${definition.unset.join(', ')}, which its entry uses.` }
    : { ...found, status: 'ok' };
}
