import { lookup } from 'node:dns/promises';
import { BlockList, isIP } from 'node:net';

/** Loopback, private, shared, link-local, and what is set aside for protocols, tests, multicast or later use. */
const PRIVATE_V4 = [
  '0.0.0.0/8',
  '10.0.0.0/8',
  '100.64.0.0/10',
  '127.0.0.0/8',
  '169.254.0.0/16',
  '172.16.0.0/12',
  '192.0.0.0/24',
  '192.168.0.0/16',
  '198.18.0.0/15',
  '224.0.0.0/3',
  // Azure's machines reach their host here.
  '168.63.129.16/32',
];
const GLOBAL_V6 = '2000::/3';
/** Teredo and 6to4, which tunnel to any IPv4 address. */
const TUNNELS = ['2001::/32', '2002::/16'];
/** An IPv4 address in IPv6 form, mapped or for NAT64, as a URL spells it. */
const EMBEDDED_V4 = /^\[(?:::ffff|64:ff9b:):([\da-f]+):([\da-f]+)\]$/;

function isIn(ranges: readonly string[], address: string, family: 'ipv4' | 'ipv6'): boolean {
  const list = new BlockList();
  for (const [network = '', bits] of ranges.map((range) => range.split('/')))
    list.addSubnet(network, Number(bits), family);
  return list.check(address, family);
}

/** Whether an IP address is anything but an ordinary one on the internet. */
export function isPrivateAddress(address: string): boolean {
  if (isIP(address) === 4) return isIn(PRIVATE_V4, address, 'ipv4');
  if (isIP(address) !== 6 || address.includes('%')) return true;
  const halves = EMBEDDED_V4.exec(hostnameOf(address))?.slice(1);
  if (!halves) return !isIn([GLOBAL_V6], address, 'ipv6') || isIn(TUNNELS, address, 'ipv6');
  return isPrivateAddress(Buffer.from(halves.map((half) => half.padStart(4, '0')).join(''), 'hex').join('.'));
}

/** Where cloud machines get their credentials, among other things. */
export const isLinkLocal = (address: string): boolean =>
  isIP(address) === 4
    ? isIn(['169.254.0.0/16', '100.100.100.200/32', '168.63.129.16/32'], address, 'ipv4')
    : isIn(['fe80::/10', 'fd00:ec2::/32', '::ffff:169.254.0.0/112'], address, 'ipv6');

/** An address as a URL spells it. */
export function hostnameOf(address: string): string {
  return address.includes(':') ? new URL(`http://[${address.replace(/%.*/, '')}]`).hostname : address;
}

/** The addresses of a URL's host, where they can be told without asking anyone. */
export function evidentAddresses(hostname: string): string[] | undefined {
  const bare = hostname.replace(/^\[|\]$/g, '');
  if (isIP(bare)) return [bare];
  return /(?:^|\.)localhost$/.test(hostname) ? ['127.0.0.1', '::1'] : undefined;
}

/** Whether a URL's host is private on its face. No name is looked up. */
export const isPrivateHost = (hostname: string): boolean => evidentAddresses(hostname)?.some(isPrivateAddress) ?? false;

export async function lookUpAddresses(hostname: string): Promise<string[]> {
  return (await lookup(hostname, { all: true })).map(({ address }) => address);
}
