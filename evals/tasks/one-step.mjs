import { text } from './text.mjs';

export default [
  {
    id: 'read-port',
    language: 'text',
    prompt: 'Which port does the cache use, according to services.ini?',
    files: {
      'services.ini': text`
        [web]
        port = 8140

        [cache]
        port = 6412

        [database]
        port = 5519

        [mail]
        port = 2587
      `,
    },
    check: { answer: /\b6412\b/, decoys: [/8140/, /5519/, /2587/] },
    solution: { answer: 'The cache uses port 6412.' },
  },
  {
    id: 'read-limit',
    language: 'c',
    prompt: 'How many clients can this server take at once? The limit is in one of the headers.',
    files: {
      'include/limits.h': text`
        #pragma once

        #define MAX_PATH_BYTES 310
        #define MAX_CLIENTS 47
        #define MAX_HEADERS 92
        #define IDLE_SECONDS 75
      `,
      'server.c': text`
        #include "include/limits.h"

        int has_room(int clients) {
          return clients < MAX_CLIENTS;
        }
      `,
    },
    check: { answer: /\b47\b/, decoys: [/310/, /\b92\b/, /\b75\b/] },
    solution: { answer: '47, by MAX_CLIENTS.' },
  },
  {
    id: 'find-definition',
    language: 'python',
    prompt: 'Which file defines the function round_cents?',
    files: {
      'shop/basket.py': text`
        from shop.helpers import round_cents


        def total(prices):
            return round_cents(sum(prices))
      `,
      'shop/helpers.py': text`
        from shop.ledger import round_cents


        def label(amount):
            return "%.2f EUR" % round_cents(amount)
      `,
      'shop/ledger.py': text`
        PLACES = 2


        def round_cents(amount):
            return round(amount, PLACES)
      `,
      'shop/money.py': text`
        CENTS = 100


        def to_cents(amount):
            return int(amount * CENTS)
      `,
    },
    check: { answer: /ledger\.py/, decoys: [/basket\.py/, /helpers\.py/, /money\.py/] },
    solution: { answer: 'shop/ledger.py' },
  },
  {
    id: 'create-script',
    language: 'shell',
    prompt: 'Create greet.sh, a bash script that prints "Hello, NAME!" where NAME is its first argument.',
    files: { 'README.md': '# Scripts\n\nSmall helpers for the team.\n\nRun each with bash.\n' },
    check: { run: 'bash greet.sh Ada; bash greet.sh "Jo March"', prints: 'Hello, Ada!\nHello, Jo March!' },
    solution: { files: { 'greet.sh': 'echo "Hello, $1!"\n' } },
  },
  {
    id: 'change-setting',
    language: 'text',
    needs: ['node'],
    prompt: 'Set the upload timeout in config.json to 90 seconds.',
    files: {
      'config.json': text`
        {
          "name": "sync",
          "download": { "timeoutSeconds": 20, "retries": 3 },
          "upload": { "timeoutSeconds": 45, "retries": 2 }
        }
      `,
    },
    check: {
      run: `node -p "JSON.stringify(require('./config.json'))"`,
      prints: '{"name":"sync","download":{"timeoutSeconds":20,"retries":3},"upload":{"timeoutSeconds":90,"retries":2}}',
    },
    solution: { files: { 'config.json': [['45', '90']] } },
  },
  {
    id: 'fix-typo',
    language: 'text',
    prompt: 'README.md says "recieve" somewhere. Please fix the spelling.',
    files: { 'README.md': '# Postbox\n\nA tiny mail queue.\n\n## Usage\n\nRun the daemon to recieve messages.\n' },
    check: {
      run: 'cat README.md',
      prints: '# Postbox\n\nA tiny mail queue.\n\n## Usage\n\nRun the daemon to receive messages.',
    },
    solution: { files: { 'README.md': [['recieve', 'receive']] } },
  },
  {
    id: 'rename-function',
    language: 'javascript',
    prompt: 'In area.js, rename the function calc to rectangleArea, including its uses.',
    files: {
      'area.js': text`
        function calc(width, height) {
          return width * height;
        }

        function squareArea(side) {
          return calc(side, side);
        }

        module.exports = { calc, squareArea };
      `,
    },
    check: {
      run: `grep -cw calc area.js; node -p "a = require('./area.js'); [a.rectangleArea(2, 3), a.squareArea(4)].join()"`,
      prints: '0\n6,16',
    },
    solution: { files: { 'area.js': [['calc', 'rectangleArea']] } },
  },
  {
    id: 'change-default',
    language: 'perl',
    prompt: 'Make join.pl use a semicolon as its default separator instead of a comma.',
    files: {
      'join.pl': text`
        use strict;
        use warnings;

        my $separator = $ENV{SEPARATOR} // ',';
        print join($separator, @ARGV), "\n";
      `,
    },
    check: { run: 'perl join.pl a b c; SEPARATOR=- perl join.pl a b', prints: 'a;b;c\na-b' },
    solution: { files: { 'join.pl': [["','", "';'"]] } },
  },
];
