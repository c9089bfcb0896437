site_name: Lexicode
site_dir: build/site
theme: readthedocs
strict: true
markdown_extensions:
  - toc:
      permalink: true
  - pymdownx.superfences
validation:
  anchors: warn
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [clients/python]
          options:
            filters: ["!^_"]
            heading_level: 3
            members_order: source
            show_if_no_docstring: true
            show_root_full_path: false
            show_root_heading: true
            show_source: false
