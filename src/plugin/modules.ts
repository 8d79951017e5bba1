import * as util from '../util/index.ts';
import * as files from './files.ts';
import * as index from './index.ts';
import * as net from './net.ts';
import * as providers from './providers.ts';
import * as rules from './rules.ts';
import * as settings from './settings.ts';
import * as shell from './shell.ts';

/** By the name that an extension imports each under. */
export const MODULES = {
  'harness-code': index,
  'harness-code/files': files,
  'harness-code/net': net,
  'harness-code/providers': providers,
  'harness-code/rules': rules,
  'harness-code/settings': settings,
  'harness-code/shell': shell,
  'harness-code/util': util,
};
