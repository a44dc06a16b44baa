# The one-element matrix puts the profile into each stage's name, such as render@quick, so that
# dvc.lock remembers the work of every profile.
vars:
  - profile.yaml

stages:
  assets:
    cmd: scripts/python stages/assets.py
    params: [assets]
    deps:
      - stages/assets.py
      - src/facialscd/datasets/assets.py
    outs:
      - data/assets

  render:
    matrix: &profile {profile: ["${profile}"]}
    cmd: scripts/python stages/render.py ${profile}
    params: ["${profile}.render"]
    deps:
      - stages/render.py
      - src/facialscd/synthesis
      - src/facialscd/datasets/splits.py
      - src/facialscd/geometry/camera.py
      - src/facialscd/geometry/landmarks.py
      - src/facialscd/geometry/view.py
      - data/assets/anny.whl
    outs:
      - data/${profile}/renders/crops
      - data/${profile}/renders/photos
      - data/${profile}/renders/standin
      - data/${profile}/renders/unseen

  assemble:
    matrix: *profile
    cmd: scripts/python stages/assemble.py ${profile}
    deps:
      - stages/assemble.py
      - src/facialscd/datasets/checks.py
      - src/facialscd/datasets/photo_table.py
      - src/facialscd/photo
      - data/real
      - data/${profile}/renders/crops
      - data/${profile}/renders/photos
      - data/${profile}/renders/standin
      - data/${profile}/renders/unseen
    outs:
      - data/${profile}/tables

  split:
    matrix: *profile
    cmd: scripts/python stages/split.py ${profile}
    params: ["${profile}.split"]
    deps:
      - stages/split.py
      - src/facialscd/datasets/partition.py
      - src/facialscd/datasets/splits.py
      - data/${profile}/tables
    outs:
      - data/${profile}/splits
      - data/sides.csv: {persist: true, cache: false}

  pretrain:
    matrix: *profile
    cmd: scripts/python stages/pretrain.py ${profile}
    params: ["${profile}.pretrain"]
    deps:
      - stages/pretrain.py
      - src/facialscd/training/backbone.py
      - src/facialscd/training/crop_network.py
      - src/facialscd/training/crop_settings.py
      - data/assets/resnet18.safetensors
      - data/${profile}/renders/crops
      - data/${profile}/splits/crops-train.parquet
      - data/${profile}/splits/crops-validation.parquet
    outs:
      - models/${profile}/pretrained
