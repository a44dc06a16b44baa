# `scripts/pipeline profile NAME` chooses a profile: one of the top-level keys from `quick` to `paper`.
# A section is named after the stage that reads it. docs/training.md lists every key.
# Use no YAML anchors here: `dvc exp run -S` would ignore a key behind one, or change two profiles.

# Your own data, for every profile. With null, renders take its place and are labelled as such.
own_data:
  photographs: null  # real: data/real
  scans: null  # scans: data/scans
  dolly: null  # dolly: data/dolly
  studio: null  # studio: data/studio

# The paper model has a network, and a fine-tuning stage, for each.
focals_35mm: [27, 35, 50, 85]

quick:
  render:
    seed: 0
    crops: {people: 500, views: 10}
    photos: {people: 130, views: 4}
    standin: {people: 40, views: 5}
    unseen: {people: 20, views: 3}
  split:
    method: person
  pretrain:
    epochs: 4
    steps_per_epoch: 125
    learning_rate: 7.0e-4
  tune:
    trials: 0
  finetune:
    epochs: 1
    steps_per_epoch: 30
    learning_rate: 3.0e-5
  baseline:
    max_yaw_deg: 15
    fissure_mm: 31.3
  evaluate_folds:
    folds: 0

  render_warp: {people: 100, trial_people: 6}
  render_depth: {people: 0}
  train_depth: {epochs: 0}
  fit_warp: {seed: 0}

  paper:
    input_px: 64
    dense_units: [256, 64]
    frozen_blocks: 5
    cached_views: 1
  render_paper:
    people: 24
    poses: 1
    scan_unit: auto
  tune_paper: {trials: 6, epochs: 4, frames: 256}
  pretrain_paper: {epochs: 30, shared: true}
  finetune_paper: {epochs: 10}
  ablation:
    percents: [25, 50, 75, 100]
  explain:
    pictures: 4
    log_faces: false

smoke:
  render:
    seed: 0
    crops: {people: 24, views: 4}
    photos: {people: 24, views: 2}
    standin: {people: 12, views: 3}
    unseen: {people: 4, views: 2}
    frame_px: [1200, 800]
  split:
    method: person
  pretrain:
    epochs: 1
    steps_per_epoch: 80  # Fewer, and it is too poor to confirm the faces that later stages need.
    batch_size: 12
    learning_rate: 7.0e-4
    validation_crops: 8
  tune:
    trials: 0
  finetune:
    epochs: 1
    steps_per_epoch: 2
    batch_size: 8
    learning_rate: 3.0e-5
  baseline: {max_yaw_deg: 15, fissure_mm: 31.3}
  evaluate_folds:
    folds: 0

  render_warp: {people: 6, focals_mm: [10, 24, 70], further_cm: [600], trial_people: 2}
  render_depth: {people: 16, views: 1}
  train_depth: {epochs: 1, steps_per_epoch: 3, validation_windows: 2}
  fit_warp: {seed: 0}

  paper:
    input_px: 32
    dense_units: [32, 16]
    frozen_blocks: 5
    cached_views: 1
  render_paper:
    people: 8
    distances_cm: [50, 150, 600]
    poses: 1
  tune_paper: {trials: 2, epochs: 1, frames: 16}
  pretrain_paper: {epochs: 2, shared: true}
  finetune_paper: {epochs: 1}
  ablation:
    percents: [25, 50, 75, 100]
  explain:
    pictures: 1

release:
  render:
    seed: 0
    ict_folder: data/ict-facekit
    crops: {people: 24000, views: 6}
    photos: {people: 900, views: 3}
    children: {people: 400, views: 2}
    standin: {people: 100, views: 4}
    unseen: {people: 120, views: 3}
  split:
    method: person
  pretrain:
    epochs: 28
    steps_per_epoch: 500
    batch_size: 64
    learning_rate: 8.0e-4
    validation_crops: 1024
  tune:
    trials: 0
  finetune:
    epochs: 1
    steps_per_epoch: 60
    learning_rate: 1.0e-5
  baseline: {max_yaw_deg: 15, fissure_mm: 31.3}
  evaluate_folds:
    folds: 0

  render_warp: {people: 100, trial_people: 60}
  render_depth: {people: 2200, views: 6}
  train_depth: {epochs: 60}
  fit_warp: {seed: 0}

  # No paper model is shipped, so it stays small here.
  paper:
    input_px: 64
    dense_units: [256, 64]
    frozen_blocks: 5
    cached_views: 1
  render_paper: {people: 24, poses: 1}
  tune_paper: {trials: 0, epochs: 4, frames: 256}
  pretrain_paper: {epochs: 30, shared: true}
  finetune_paper: {epochs: 10}
  ablation: {}
  explain: {pictures: 4}

# The paper model with its last two blocks learning, for an hour or two on a CPU.
paper-cpu:
  render:
    crops: {people: 500, views: 10}
    photos: {people: 300, views: 4}
    standin: {people: 100, views: 12}
    unseen: {people: 20, views: 3}
  split:
    method: person
  pretrain:
    epochs: 4
    steps_per_epoch: 125
    learning_rate: 7.0e-4
  tune:
    trials: 0
  finetune:
    epochs: 1
    steps_per_epoch: 30
    learning_rate: 3.0e-5
  baseline:
    max_yaw_deg: 15
    fissure_mm: 31.3
  evaluate_folds:
    folds: 0
  render_warp: {people: 100, trial_people: 9}
  render_depth: {people: 0}
  train_depth: {epochs: 0}
  fit_warp: {seed: 0}
  paper:
    input_px: 96
    dense_units: [512, 128]
    frozen_blocks: 3
    cached_views: 2
  render_paper: {people: 300, poses: 1}
  tune_paper: {trials: 0, epochs: 4, frames: 256}
  pretrain_paper: {epochs: 6, shared: true}
  finetune_paper: {epochs: 8}
  ablation:
    percents: [25, 50, 75, 100]
  explain:
    pictures: 4
    log_faces: false

# The published sizes, for a GPU node: 224 px and about 150,000 renders.
paper:
  render:
    crops: {people: 14000, views: 6}
    photos: {people: 900, views: 8}
    standin: {people: 100, views: 200}
    unseen: {people: 120, views: 3}
  split:
    method: person
  pretrain:
    epochs: 28
    steps_per_epoch: 500
    batch_size: 64
    learning_rate: 8.0e-4
    validation_crops: 1024
  tune:
    trials: 0
  finetune:
    epochs: 1
    steps_per_epoch: 60
    learning_rate: 1.0e-5
  baseline: {max_yaw_deg: 15, fissure_mm: 31.3}
  evaluate_folds:
    folds: 0
  render_warp: {people: 100, trial_people: 60}
  render_depth: {people: 2200, views: 6}
  train_depth: {epochs: 60}
  fit_warp: {seed: 0}
  paper:
    input_px: 224
    dense_units: [1024, 256]
    frozen_blocks: 0
    cached_views: 0
  render_paper: {people: 77, figures: 6, poses: 10}
  tune_paper: {trials: 30, epochs: 12, frames: 8000}
  pretrain_paper: {epochs: 100, shared: false}
  finetune_paper: {epochs: 100}
  ablation: {}
  explain: {pictures: 8}

assets:
  anny.whl:
    requirement: anny==0.6.2
    sha256: bad70bdc2be0dfa9880d60129c3a1339678f08f493184f637dc2825c3e27b8d2
  ict-facekit:
    url: https://github.com/ICT-VGL/ICT-FaceKit
    commit: da5f95a607f5e6b37755b38d3385d7f2853732e5
    files: [FaceXModel/generic_neutral_mesh.obj, FaceXModel/identity*.obj, FaceXModel/vertex_indices.json]
    sha256: 9faa6f53def09a035de92388ccdf3e21e0b394a743f8ab0cf459a7921ebcc076
  mediapipe.whl:
    requirement: mediapipe==0.10.21
    sha256: 05dc4a9e593655a79558d05d6227d31018c2537a4bd3362b51e230cf22aecfe3
  mtcnn.whl:
    requirement: mtcnn==1.0.0
    sha256: 0a96b4868e56db9ae984449519642be6dba03240e608a67e928ebb47833e9144
  resnet18.safetensors:
    repository: timm/resnet18.a1_in1k
    revision: 491b427b45c94c7fb0e78b5474cc919aff584bbf
    sha256: 80c49dee3da4822c009c5a7fe591e9223c5a2cfcf95a4067ca4dfb5a7b89c612
  vgg16.safetensors:
    repository: timm/vgg16.tv_in1k
    revision: b8d8aa2dd860af9233c8c67385a8097fd6c35d3f
    tensors: features.
    sha256: 1ed4aded072bf387483bfa8d2e935f6511364f748b2254a91754a0001c23e398
