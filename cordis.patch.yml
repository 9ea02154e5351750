- insert:
    - id: quartermaster
      name: dsh-quartermaster
