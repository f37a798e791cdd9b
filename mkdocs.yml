site_name: Brinell
site_dir: build/docs
strict: true
validation:
  anchors: warn
  omitted_files: warn
theme:
  name: material
  # The site fetches nothing, so that it works inside a plant's network.
  font: false
  features: [navigation.sections, content.code.copy]
markdown_extensions: [pymdownx.highlight, pymdownx.superfences]
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options:
            docstring_style: numpy
            docstring_options: { warnings: false }
            docstring_section_style: list
            heading_level: 3
            show_root_heading: true
            show_source: false
            show_bases: false
            show_overloads: false
nav:
  - Start:
      - index.md
      - install.md
      - Tutorial: tutorial.md
      - for-engineers.md
      - for-researchers.md
      - for-integrators.md
      - glossary.md
  - Diagnosis: [diagnosis.md, machines.md, speed.md, condition.md, judge.md, formats.md]
  - Over time: [trends.md, alarms.md, monitoring.md, dashboard.md]
  - Learning:
      - training.md
      - models.md
      - new-machines.md
      - plug-ins.md
      - deployment.md
      - public-data.md
      - mge-resnet.md
      - mtfl-net.md
  - Reference: [python.md, api.md, results.md, architecture.md]
