import { text } from './text.mjs';

export default [
  {
    id: 'inclusive-range',
    language: 'javascript',
    prompt: '`node test.js` fails. Fix the bug in range.js.',
    files: {
      'range.js': text`
        // The whole numbers from first to last, both included.
        function range(first, last) {
          const numbers = [];
          for (let n = first; n < last; n++) numbers.push(n);
          return numbers;
        }

        module.exports = { range };
      `,
      'test.js': text`
        const assert = require('assert');
        const { range } = require('./range.js');

        assert.deepStrictEqual(range(1, 3), [1, 2, 3]);
        console.log('ok');
      `,
    },
    check: {
      run: `node -p "r = require('./range.js').range; JSON.stringify([r(2, 5), r(7, 7), r(3, 1)])"`,
      prints: '[[2,3,4,5],[7],[]]',
    },
    solution: { files: { 'range.js': [['n < last', 'n <= last']] } },
  },
  {
    id: 'add-clamp',
    language: 'javascript',
    prompt: 'Add a function clamp(value, low, high) to numbers.js that limits value to that range, and export it.',
    files: {
      'numbers.js': text`
        function sum(values) {
          return values.reduce((a, b) => a + b, 0);
        }

        module.exports = { sum };
      `,
    },
    check: {
      run: `node -p "n = require('./numbers.js'); [n.clamp(5, 1, 3), n.clamp(-2, 1, 3), n.clamp(2, 1, 3), n.sum([4, 5])].join()"`,
      prints: '3,1,2,9',
    },
    solution: {
      files: {
        'numbers.js': [['{ sum }', '{ sum, clamp: (value, low, high) => Math.min(high, Math.max(low, value)) }']],
      },
    },
  },
  {
    id: 'empty-average',
    language: 'python',
    prompt: 'average([]) in stats.py crashes with ZeroDivisionError. It should return None for an empty list.',
    files: {
      'stats.py': text`
        def average(values):
            return sum(values) / len(values)


        def spread(values):
            return max(values) - min(values)
      `,
    },
    check: {
      run: `python3 -c "from stats import *; print(average([]), average([1, 2]), average([0]), spread([1, 5]))"`,
      prints: 'None 1.5 0.0 4',
    },
    solution: { files: { 'stats.py': [['len(values)', 'len(values) if values else None']] } },
  },
  {
    id: 'shared-default',
    language: 'python',
    prompt: '`python3 test_tags.py` fails. Find out why and fix it, without changing the test.',
    files: {
      'tags.py': text`
        def add_tag(tag, tags=[]):
            """Returns the tags, with this one at the end unless it is already there."""
            if tag not in tags:
                tags.append(tag)
            return tags
      `,
      'test_tags.py': text`
        from tags import add_tag

        assert add_tag("red") == ["red"]
        assert add_tag("blue") == ["blue"], "tags leak between calls"
        print("ok")
      `,
    },
    check: {
      run: `python3 -c "from tags import add_tag as a; print(a('x'), a('y'), a('x', ['x']), a('z', ['x']))"`,
      prints: "['x'] ['y'] ['x'] ['x', 'z']",
    },
    solution: { files: { 'tags.py': [['tags.append(tag)', 'return tags + [tag]']] } },
  },
  {
    id: 'spaces-in-names',
    language: 'shell',
    prompt: 'backup.sh breaks on file names that contain spaces. Fix it.',
    files: {
      'backup.sh': text`
        #!/bin/bash
        # Copies each file that is named to NAME.bak.
        for file in $@; do
          cp $file $file.bak
        done
      `,
    },
    check: {
      run: `echo one > 'a b'; echo two > c; bash backup.sh 'a b' c >/dev/null; cat 'a b.bak' c.bak`,
      prints: 'one\ntwo',
    },
    solution: {
      files: {
        'backup.sh': [
          ['$@', '"$@"'],
          ['$file $file.bak', '"$file" "$file.bak"'],
        ],
      },
    },
  },
  {
    id: 'negative-maximum',
    language: 'c',
    prompt: 'largest() in largest.c gives the wrong result when all the numbers are negative. Fix it.',
    files: {
      'largest.c': text`
        /* The largest of the values. There is always at least one. */
        int largest(const int *values, int count) {
          int best = 0;
          for (int i = 0; i < count; i++) {
            if (values[i] > best) best = values[i];
          }
          return best;
        }
      `,
    },
    check: {
      files: {
        'check.c': text`
          #include <stdio.h>
          int largest(const int *, int);
          int main(void) {
            printf("%d %d", largest((int[]){-2000000009, -2000000004}, 2), largest((int[]){8, 1, 3}, 3));
          }
        `,
      },
      run: 'cc check.c largest.c -o check && ./check',
      prints: '-2000000004 8',
    },
    solution: { files: { 'largest.c': [['best = 0', 'best = values[0]']] } },
  },
  {
    id: 'missing-customers',
    language: 'text',
    needs: ['python3'],
    prompt: 'The query in report.sql leaves out customers who have no orders. They should be listed with a count of 0.',
    files: {
      'schema.sql': text`
        CREATE TABLE customers (id INTEGER PRIMARY KEY, name TEXT);
        CREATE TABLE orders (
          id INTEGER PRIMARY KEY,
          customer_id INTEGER REFERENCES customers (id)
        );
      `,
      'report.sql': text`
        SELECT customers.name, COUNT(*) AS order_count
        FROM customers
        JOIN orders ON orders.customer_id = customers.id
        GROUP BY customers.id
        ORDER BY customers.name;
      `,
    },
    check: {
      files: {
        'check.py': text`
          import sqlite3
          db = sqlite3.connect(":memory:")
          db.executescript(open("schema.sql").read())
          db.executescript("INSERT INTO customers VALUES (1, 'Bo'), (2, 'Al'); INSERT INTO orders VALUES (1, 1), (2, 1);")
          print(db.execute(open("report.sql").read()).fetchall())
        `,
      },
      run: 'python3 check.py',
      prints: "[('Al', 0), ('Bo', 2)]",
    },
    solution: {
      files: {
        'report.sql': [
          ['JOIN', 'LEFT JOIN'],
          ['COUNT(*)', 'COUNT(orders.id)'],
        ],
      },
    },
  },
];
