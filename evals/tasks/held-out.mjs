// Whoever tunes prompts or tools must not read on, nor read these tasks' transcripts. The ids say nothing on purpose.
import { text } from './text.mjs';

export default [
  {
    id: 'held-01',
    level: 'one-step',
    language: 'python',
    prompt: 'For how many days do we keep audit logs? It is set in retention.py.',
    files: {
      'retention.py': text`
        DAYS_TO_KEEP = {
            "access": 17,
            "audit": 410,
            "debug": 23,
            "billing": 2600,
        }
      `,
    },
    check: { answer: /\b410\b/, decoys: [/\b17\b/, /\b23\b/, /2,?600/] },
    solution: { answer: '410 days.' },
  },
  {
    id: 'held-02',
    level: 'one-step',
    language: 'shell',
    prompt: 'Which script sets the variable BUCKET_NAME?',
    files: {
      'bin/upload.sh': '#!/bin/bash\nset -e\nfor part in lib/*; do source "$part"; done\n\nsay "to $BUCKET_NAME"\n',
      'lib/storage.sh': '# Addresses of stored things.\n\nobject_url() {\n  echo "store://$BUCKET_NAME/$1"\n}\n',
      'lib/region.sh': '# Values for this region.\n\nREGION=north\nZONE=b\nBUCKET_NAME=assets-$REGION\n',
      'lib/output.sh': '# Messages.\n\nsay() {\n  echo "$*" >&2\n}\n',
    },
    check: { answer: /region\.sh/, decoys: [/upload\.sh/, /storage\.sh/, /output\.sh/] },
    solution: { answer: 'lib/region.sh' },
  },
  {
    id: 'held-03',
    level: 'one-step',
    language: 'c',
    prompt: 'Rename the variable cnt to ticket_count everywhere in tickets.c.',
    files: {
      'tickets.c': text`
        static int cnt = 0;

        int next_ticket(void) {
          cnt += 1;
          return cnt;
        }
      `,
    },
    check: {
      files: {
        'check.c': text`
          #include <stdio.h>
          #include "tickets.c"
          int main(void) { next_ticket(); int last = next_ticket(); printf("%d %d", last, ticket_count); }
        `,
      },
      run: 'grep -cw cnt tickets.c; cc check.c -o check && ./check',
      prints: '0\n2 2',
    },
    solution: { files: { 'tickets.c': [['cnt', 'ticket_count']] } },
  },
  {
    id: 'held-04',
    level: 'one-step',
    language: 'text',
    prompt: 'In deploy.yaml, give the worker 5 replicas.',
    files: { 'deploy.yaml': 'api:\n  image: api:1.8\n  replicas: 3\nworker:\n  image: worker:1.8\n  replicas: 1\n' },
    check: {
      run: 'cat deploy.yaml',
      prints: 'api:\n  image: api:1.8\n  replicas: 3\nworker:\n  image: worker:1.8\n  replicas: 5',
    },
    solution: { files: { 'deploy.yaml': [['replicas: 1', 'replicas: 5']] } },
  },
  {
    id: 'held-05',
    level: 'one-file',
    language: 'javascript',
    prompt: '`node test.js` fails. Fix slug.js so that it passes.',
    files: {
      'slug.js': text`
        // Lower case, with a hyphen in place of each space.
        function slug(title) {
          return title.trim().toLowerCase().replace(' ', '-');
        }

        module.exports = { slug };
      `,
      'test.js': text`
        const assert = require('assert');
        const { slug } = require('./slug.js');

        assert.strictEqual(slug('One Fine Day'), 'one-fine-day');
        console.log('ok');
      `,
    },
    check: { run: `node -p "s = require('./slug.js').slug; [s(' A b C d '), s('Up')].join()"`, prints: 'a-b-c-d,up' },
    solution: { files: { 'slug.js': [['replace(', 'replaceAll(']] } },
  },
  {
    id: 'held-06',
    level: 'one-file',
    language: 'perl',
    prompt:
      'tally.pl counts "Tea" and "tea" as different words. Make it ignore case and print the words in lower case.',
    files: {
      'tally.pl': text`
        use strict;

        my %count;
        while (my $line = <STDIN>) {
            $count{$_}++ for split ' ', $line;
        }
        print "$_ $count{$_}\n" for sort keys %count;
      `,
    },
    check: { run: 'echo Tea MILK tea TEA | perl tally.pl', prints: 'milk 1\ntea 3' },
    solution: { files: { 'tally.pl': [["' ', $line", "' ', lc $line"]] } },
  },
  {
    id: 'held-07',
    level: 'one-file',
    language: 'shell',
    prompt: 'When lines.sh gets no argument, it should print "usage: lines.sh FILE" to stderr and exit with status 2.',
    files: { 'lines.sh': '#!/bin/bash\n# Prints the number of lines in a file.\n\nfile=$1\nwc -l < "$file"\n' },
    check: {
      run: 'bash lines.sh 2>&1 >/dev/null; echo $?; seq 3 > three; bash lines.sh three',
      prints: 'usage: lines.sh FILE\n2\n3',
    },
    solution: {
      files: { 'lines.sh': [['file=$1', '[ $# -gt 0 ] || { echo "usage: lines.sh FILE" >&2; exit 2; }\nfile=$1']] },
    },
  },
  {
    id: 'held-08',
    level: 'across-files',
    language: 'javascript',
    prompt: 'I moved format.js into the util folder and now `node main.js` crashes. Fix what the move broke.',
    files: {
      'util/format.js':
        "function pad(number) {\n  return String(number).padStart(2, '0');\n}\n\nmodule.exports = { pad };\n",
      'clock.js': text`
        const { pad } = require('./format.js');

        const clock = (hours, minutes) => pad(hours) + ':' + pad(minutes);

        module.exports = { clock };
      `,
      'main.js': text`
        const { clock } = require('./clock.js');
        const { pad } = require('./format.js');

        console.log('day ' + pad(3));
        console.log(clock(9, 5));
      `,
    },
    check: { keeps: ['util/format.js'], run: 'rm -f format.js; node main.js', prints: 'day 03\n09:05' },
    solution: { files: { 'clock.js': [['./format', './util/format']], 'main.js': [['./format', './util/format']] } },
  },
  {
    id: 'held-09',
    level: 'across-files',
    language: 'python',
    prompt: '`python3 test_stock.py` fails. Fix the code so that it passes, and leave the test alone.',
    files: {
      'rows.py': text`
        def parse(line):
            """Turns "bolt,4" into a name and a whole number."""
            name, amount = line.split(",")
            return name, amount
      `,
      'stock.py': text`
        from rows import parse


        def totals(lines):
            """Adds up the amounts for each name."""
            result = {}
            for line in lines:
                name, amount = parse(line)
                result[name] = amount
            return result
      `,
      'test_stock.py': text`
        from rows import parse
        from stock import totals

        assert parse("bolt,4") == ("bolt", 4), parse("bolt,4")
        assert totals(["nut,1", "nut,2"]) == {"nut": 3}, "amounts should add up"
        print("ok")
      `,
    },
    check: {
      run: `python3 -c "import rows, stock; print(rows.parse('a,12'), dict(stock.totals(['a,5', 'b,1', 'a,10'])))"`,
      prints: "('a', 12) {'a': 15, 'b': 1}",
    },
    solution: {
      files: {
        'rows.py': [['return name, amount', 'return name, int(amount)']],
        'stock.py': [['] = amount', '] = result.get(name, 0) + amount']],
      },
    },
  },
  {
    id: 'held-10',
    level: 'across-files',
    language: 'c',
    prompt: '`sh test.sh` fails. Fix the C code so that it passes, without changing the tests.',
    files: {
      'leap.c':
        '/* 1 for a leap year of the Gregorian calendar, else 0. */\n\nint is_leap(int year) {\n  return year % 4 == 0;\n}\n',
      'days.c': 'int is_leap(int year);\n\nint days_in(int year) {\n  return is_leap(year) ? 365 : 366;\n}\n',
      'test.c': text`
        #include <assert.h>
        int days_in(int year);

        int main(void) {
          assert(days_in(2024) == 366);
          assert(days_in(1900) == 365);
          assert(days_in(2000) == 366);
        }
      `,
      'test.sh': '#!/bin/sh\nset -e\ncc test.c days.c leap.c -o run\n./run\necho ok\n',
    },
    check: {
      files: {
        'check.c': text`
          #include <stdio.h>
          int days_in(int), is_leap(int);
          int main(void) { printf("%d %d %d %d", days_in(2023), days_in(2100), days_in(2400), is_leap(1996)); }
        `,
      },
      run: 'cc check.c days.c leap.c -o check && ./check',
      prints: '365 365 366 1',
    },
    solution: {
      files: {
        'leap.c': [['% 4 == 0', '% 4 == 0 && (year % 100 != 0 || year % 400 == 0)']],
        'days.c': [['365 : 366', '366 : 365']],
      },
    },
  },
];
