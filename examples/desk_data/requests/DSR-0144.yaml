reference: DSR-0144
law: pipl
received: 2026-02-20
people:
  - name: 陈晓雨
    email: xiaoyu.chen@example.com
