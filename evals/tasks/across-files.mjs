import { text } from './text.mjs';

export default [
  {
    id: 'cart-total',
    language: 'javascript',
    prompt: '`node test.js` fails. Fix the code so that it passes, and leave the test alone.',
    files: {
      'src/cart.js': text`
        const { applyDiscount } = require('./discount.js');

        function total(items, percentOff) {
          const sum = items.reduce((cents, item) => cents + item.cents, 0);
          return applyDiscount(sum, percentOff);
        }

        module.exports = { total };
      `,
      'src/discount.js': text`
        // percentOff is from 0 to 100.
        function applyDiscount(cents, percentOff) {
          return cents - cents * percentOff;
        }

        module.exports = { applyDiscount };
      `,
      'test.js': text`
        const assert = require('assert');
        const { total } = require('./src/cart.js');

        assert.strictEqual(total([{ cents: 200, quantity: 1 }], 10), 180, 'a discount is a percentage');
        assert.strictEqual(total([{ cents: 200, quantity: 3 }], 0), 600, 'quantities count');
        console.log('ok');
      `,
    },
    check: {
      run: `node -p "require('./src/cart.js').total([{ cents: 100, quantity: 2 }, { cents: 50, quantity: 4 }], 25).toFixed(2)"`,
      prints: '300.00',
    },
    solution: {
      files: {
        'src/cart.js': [['item.cents', 'item.cents * item.quantity']],
        'src/discount.js': [['* percentOff', '* percentOff / 100']],
      },
    },
  },
  {
    id: 'stale-callers',
    language: 'python',
    prompt: 'I renamed a function in store.py and now `python3 main.py` crashes. Update the rest of the code to match.',
    files: {
      'store.py': text`
        USERS = {1: "ada", 2: "grace"}


        def find_user(user_id):
            return USERS[user_id]
      `,
      'mail.py': text`
        import store


        def address(user_id):
            return store.get_user(user_id) + "@example.org"
      `,
      'main.py': text`
        from mail import address
        from store import get_user

        for user_id in (1, 2):
            print(get_user(user_id), address(user_id))
      `,
    },
    check: {
      keeps: ['store.py'],
      run: 'grep -c get_user store.py; python3 main.py',
      prints: '0\nada ada@example.org\ngrace grace@example.org',
    },
    solution: { files: { 'mail.py': [['get_user', 'find_user']], 'main.py': [['get_user', 'find_user']] } },
  },
  {
    id: 'broken-build',
    language: 'c',
    needs: ['make'],
    prompt: '`make` fails. Get it to build, so that ./shapes prints the area and the perimeter.',
    files: {
      Makefile:
        'CFLAGS = -Wall -Werror\nSOURCES = main.c area.c\n\nshapes: $(SOURCES)\n\t$(CC) $(CFLAGS) -o $@ $(SOURCES)\n',
      'shapes.h': '#ifndef SHAPES_H\n#define SHAPES_H\n\nint area(int width, int height);\n\n#endif\n',
      'area.c': '#include "shapes.h"\n\nint area(int width, int height) {\n  return width * height;\n}\n',
      'perimeter.c':
        '#include "shapes.h"\n\nint perimeter(int width, int height) {\n  return 2 * (width + height);\n}\n',
      'main.c': text`
        #include <stdio.h>
        #include "shapes.h"

        int main(void) {
          printf("%d %d\n", area(3, 4), perimeter(3, 4));
          return 0;
        }
      `,
    },
    check: {
      keeps: ['main.c'],
      run: 'rm -f shapes; grep -q -e -Werror Makefile && make -B >/dev/null && ./shapes',
      prints: '12 14',
    },
    solution: {
      files: {
        Makefile: [['area.c', 'area.c perimeter.c']],
        'shapes.h': [['#endif', 'int perimeter(int width, int height);\n#endif']],
      },
    },
  },
  {
    id: 'release-name',
    language: 'shell',
    prompt: '`bash release.sh` should print app-2.4.1.tar.gz, with the version from app.conf, but it does not. Fix it.',
    files: {
      'app.conf': '# Read by the release scripts.\nname=app\nmin_version=1.0.0\nversion=2.4.1\nlicense=MIT\n',
      'lib/config.sh': text`
        # Prints the value of one key of app.conf.
        config_value() {
          local key=$1
          grep "$key=" app.conf | head -n 1 | cut -d= -f2
        }
      `,
      'release.sh': text`
        #!/bin/bash
        set -e
        source config.sh

        echo "$(config_value name)-$(config_value version).tar.gz"
      `,
    },
    check: {
      keeps: ['app.conf'],
      run: 'bash release.sh; sed -i s/2.4.1/3.0.7/ app.conf; bash release.sh',
      prints: 'app-2.4.1.tar.gz\napp-3.0.7.tar.gz',
    },
    solution: {
      files: { 'release.sh': [['config.sh', 'lib/config.sh']], 'lib/config.sh': [['"$key="', '"^$key="']] },
    },
  },
  {
    id: 'top-score',
    language: 'perl',
    prompt: '`perl test.pl` fails. Fix the modules in lib so that it passes.',
    files: {
      'lib/Parse.pm': text`
        package Parse;
        use strict;

        # "ann: 9" gives ("ann", 9).
        sub entry {
            my ($line) = @_;
            return $line =~ /^(\w+): (\d)/;
        }

        1;
      `,
      'lib/Board.pm': text`
        package Board;
        use strict;
        use Parse;

        # The name with the highest score.
        sub winner {
            my %score = map { Parse::entry($_) } @_;
            my @names = sort { $score{$b} cmp $score{$a} } keys %score;
            return $names[0];
        }

        1;
      `,
      'test.pl': text`
        use lib 'lib';
        use Board;

        my $winner = Board::winner('ann: 9', 'bob: 12');
        die "expected bob, got $winner\n" unless $winner eq 'bob';
        print "ok\n";
      `,
    },
    check: {
      run: `perl -Ilib -MBoard -e 'print Board::winner("a: 8", "b: 100", "c: 31"), Board::winner("d: 7", "e: 2")'`,
      prints: 'bd',
    },
    solution: { files: { 'lib/Parse.pm': [['(\\d)', '(\\d+)']], 'lib/Board.pm': [['cmp', '<=>']] } },
  },
];
