vars:
  of_package: never read
