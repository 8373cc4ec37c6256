a phone number keeps its signs, and less of a short one:
  steps:
    - name: a
      type: rows
      fields: { v: string }
      rows: [["13812345678"], ["+86 138-1234-5678"], ["（010）1234567"], ["１３８１２３４５６７８"], ["123456"], [null], ["13812345678,13900001111"]]
    - { name: b, type: mask, from: a, fields: { v: phone } }
  rows:
    b: |
      v string
      138****5678
      +86 1**-****-5678
      （***）*****67
      １３８****５６７８
      ******
      NULL
      138********,*******1111

an ID number of each length:
  steps:
    - { name: a, type: rows, fields: { v: string }, rows: [["11010119900101123X"], ["110101900101123"], [E12345678], ["12345"], [null]] }
    - { name: b, type: mask, from: a, fields: { v: id-number } }
  rows:
    b: "v string\n110101********123X\n110101*******23\nE*******8\n*****\nNULL"

a name hides rare characters too:
  steps:
    - { name: a, type: rows, fields: { v: string }, rows: [[张三], [张], [阿依·买买提], ["𠮷田"], ["王\uE863"], ["Jose\u0301 O'Neil"], [李😀]] }
    - { name: b, type: mask, from: a, fields: { v: name } }
  rows:
    b: "v string\n张*\n*\n阿*·***\n𠮷*\n王*\nJ**** *'****\n李*"

only one whole address keeps its domain:
  steps:
    - name: a
      type: rows
      fields: { v: string }
      rows: [[zhang.san@example.com], [z@example.com], [" 张三@example.cn "], ["ab@x.cn;cd@y.cn"], ["@zhangsan"], [li@13812345678], [li@qq.com李四], [nobody]]
    - { name: b, type: mask, from: a, fields: { v: email } }
  rows:
    b: |
      v string
      z***@example.com
      ***@example.com
      张***@example.cn
      **@*.**;**@*.**
      @********
      **@***********
      **@**.*****
      ******

a masked field becomes text in its place, and empty text stays empty:
  steps:
    - { name: a, type: rows, fields: { phone: bigint, id: int, mail: string }, rows: [[13812345678, 1, ""], [null, 2, null]] }
    - { name: b, type: mask, from: a, fields: { PHONE: phone, mail: email } }
    - { name: c, type: formula, from: b, fields: { mail: length(mail) } }
  rows:
    c: "phone string | id int | mail int\n138****5678 | 1 | 0\nNULL | 2 | NULL"

an unknown field is named:
  steps:
    - { name: a, type: rows, fields: { phone: string }, rows: [] }
    - { name: b, type: mask, from: a, fields: { phon: phone } }
  problems: [UNKNOWN_FIELD fields/phon]

a hash needs a key:
  steps:
    - { name: a, type: rows, fields: { v: string }, rows: [[x]] }
    - { name: b, type: mask, from: a, fields: { v: hash } }
    - { name: c, type: mask, from: a, fields: { v: hash }, key-env: SAMOVAR_NO_SUCH_KEY }
  problems: [MISSING_SETTING key-env, NO_MASK_KEY SAMOVAR_NO_SUCH_KEY]
