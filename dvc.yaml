# The one-element matrix puts the profile into each stage's name, such as render@quick, so that
# dvc.lock remembers the work of every profile. A table of photographs holds each file's hash, so a
# stage that depends on the table depends on the photographs too. `meta.pool` says where a flow runs a
# stage on several nodes; the default is `cpu`.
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
    params:
      - ${profile}.render
    deps:
      - stages/render.py
      - src/facialscd/datasets/splits.py
      - src/facialscd/geometry/camera.py
      - src/facialscd/geometry/landmarks.py
      - src/facialscd/geometry/view.py
      - src/facialscd/synthesis
      - data/assets/anny.whl
    outs:
      - data/${profile}/renders/crops
      - data/${profile}/renders/photos
      - data/${profile}/renders/standin
      - data/${profile}/renders/unseen

  render_paper:
    matrix: *profile
    cmd: scripts/python stages/render_paper.py ${profile}
    params:
      - ${profile}.render_paper
      - ${profile}.paper.focals_35mm
      - ${profile}.paper.input_px
    deps:
      - stages/render_paper.py
      - src/facialscd/datasets/splits.py
      - src/facialscd/geometry/camera.py
      - src/facialscd/geometry/landmarks.py
      - src/facialscd/geometry/view.py
      - src/facialscd/inference/whole_frame.py
      - src/facialscd/protocol
      - src/facialscd/synthesis
      - data/assets/anny.whl
      - data/scans
    outs:
      - data/${profile}/frames

  assemble:
    matrix: *profile
    cmd: scripts/python stages/assemble.py ${profile}
    deps:
      - stages/assemble.py
      - src/facialscd/datasets/checks.py
      - src/facialscd/datasets/photo_table.py
      - src/facialscd/evaluation/predictions.py
      - src/facialscd/inference/bundle.py
      - src/facialscd/photo
      - data/real
      - data/${profile}/frames
      - data/${profile}/renders/crops
      - data/${profile}/renders/photos
      - data/${profile}/renders/standin
      - data/${profile}/renders/unseen
    outs:
      - data/${profile}/tables

  split:
    matrix: *profile
    cmd: scripts/python stages/split.py ${profile}
    meta: {pool: coordinator}  # It keeps data/sides.csv.
    params:
      - ${profile}.split
    deps:
      - stages/split.py
      - src/facialscd/datasets/partition.py
      - src/facialscd/datasets/photo_table.py
      - src/facialscd/datasets/splits.py
      - data/${profile}/tables
    outs:
      - data/${profile}/splits
      - data/sides.csv: {persist: true, cache: false}

  # The crop model.
  pretrain:
    matrix: *profile
    cmd: scripts/python stages/pretrain.py ${profile}
    meta: {pool: gpu}
    params:
      - ${profile}.pretrain
    deps:
      - stages/pretrain.py
      - src/facialscd/datasets/augment.py
      - src/facialscd/datasets/crops.py
      - src/facialscd/datasets/imaug.py
      - src/facialscd/datasets/occluders.py
      - src/facialscd/geometry/landmarks.py
      - src/facialscd/geometry/view.py
      - src/facialscd/synthesis/backdrops.py
      - src/facialscd/synthesis/looks.py
      - src/facialscd/training/backbone.py
      - src/facialscd/training/crop_losses.py
      - src/facialscd/training/crop_network.py
      - src/facialscd/training/crop_settings.py
      - src/facialscd/training/crop_training.py
      - data/assets/resnet18.safetensors
      - data/${profile}/renders/crops
      - data/${profile}/splits/crops-train.parquet
      - data/${profile}/splits/crops-validation.parquet
    outs:
      - models/${profile}/pretrained

  tune:
    matrix: *profile
    cmd: scripts/python stages/tune.py ${profile}
    meta: {pool: gpu}
    params:
      - ${profile}.tune
      - ${profile}.finetune
    deps:
      - stages/tune.py
      - src/facialscd/datasets/augment.py
      - src/facialscd/datasets/crops.py
      - src/facialscd/datasets/imaug.py
      - src/facialscd/datasets/occluders.py
      - src/facialscd/synthesis/backdrops.py
      - src/facialscd/synthesis/looks.py
      - src/facialscd/training/backbone.py
      - src/facialscd/training/crop_losses.py
      - src/facialscd/training/crop_network.py
      - src/facialscd/training/crop_pipeline.py
      - src/facialscd/training/crop_settings.py
      - src/facialscd/training/crop_training.py
      - src/facialscd/training/tuning.py
      - models/${profile}/pretrained
      - data/${profile}/splits/real-train.parquet
      - data/${profile}/splits/real-validation.parquet
    outs:
      - models/${profile}/tuned-crop.json

  finetune:
    matrix: *profile
    cmd: scripts/python stages/finetune.py ${profile}
    meta: {pool: gpu}
    deps:
      - stages/finetune.py
      - src/facialscd/datasets/augment.py
      - src/facialscd/datasets/crops.py
      - src/facialscd/datasets/imaug.py
      - src/facialscd/datasets/occluders.py
      - src/facialscd/geometry
      - src/facialscd/inference
      - src/facialscd/photo
      - src/facialscd/synthesis/backdrops.py
      - src/facialscd/synthesis/looks.py
      - src/facialscd/training/backbone.py
      - src/facialscd/training/calibration.py
      - src/facialscd/training/crop_losses.py
      - src/facialscd/training/crop_network.py
      - src/facialscd/training/crop_pipeline.py
      - src/facialscd/training/crop_settings.py
      - src/facialscd/training/crop_training.py
      - src/facialscd/training/export.py
      - src/facialscd/training/export_detector.py
      - src/facialscd/training/export_graph.py
      - src/facialscd/training/export_mediapipe.py
      - data/assets/mediapipe.whl
      - data/assets/mtcnn.whl
      - data/${profile}/renders/crops
      - models/${profile}/pretrained
      - models/${profile}/tuned-crop.json
      - data/${profile}/splits/crops-train.parquet
      - data/${profile}/splits/photos-validation.parquet
      - data/${profile}/splits/real-train.parquet
      - data/${profile}/splits/real-validation.parquet
    outs:
      - models/${profile}/calibrated

  evaluate:
    matrix: *profile
    cmd: scripts/python stages/evaluate.py ${profile}
    deps:
      - stages/evaluate.py
      - src/facialscd/evaluation/figures.py
      - src/facialscd/evaluation/metrics.py
      - src/facialscd/evaluation/predictions.py
      - src/facialscd/evaluation/tables.py
      - src/facialscd/geometry
      - src/facialscd/inference
      - src/facialscd/photo
      - models/${profile}/calibrated
      - data/${profile}/tables/unseen.parquet
      - data/${profile}/splits/photos-test.parquet
      - data/${profile}/splits/real-test.parquet
    outs:
      - models/${profile}/crop
      - reports/${profile}/evaluate/groups.csv
      - reports/${profile}/evaluate/predictions.parquet
    metrics:
      - reports/${profile}/evaluate.json
    plots:
      - reports/${profile}/evaluate/errors.png
      - reports/${profile}/evaluate/by_distance.csv: &bars {template: bar_horizontal, x: mre, y: group}
      - reports/${profile}/evaluate/by_focal_length.csv: *bars
      - reports/${profile}/evaluate/by_yaw.csv: *bars

  baseline:
    matrix: *profile
    cmd: scripts/python stages/baseline.py ${profile}
    params:
      - ${profile}.baseline
    deps:
      - stages/baseline.py
      - src/facialscd/evaluation/baseline.py
      - src/facialscd/evaluation/metrics.py
      - src/facialscd/evaluation/predictions.py
      - src/facialscd/inference/perspectivex.py
      - reports/${profile}/evaluate/predictions.parquet
    outs:
      - reports/${profile}/baseline.parquet
    metrics:
      - reports/${profile}/baseline.json

  # The 2015 paper's correction, which completes the bundle.
  render_warp:
    matrix: *profile
    cmd: scripts/python stages/render_warp.py ${profile}
    params:
      - ${profile}.render_warp
    deps:
      - stages/render_warp.py
      - src/facialscd/datasets/splits.py
      - src/facialscd/geometry/camera.py
      - src/facialscd/geometry/landmarks.py
      - src/facialscd/geometry/view.py
      - src/facialscd/study/protocol.py
      - src/facialscd/study/settings.py
      - src/facialscd/study/studio.py
      - src/facialscd/synthesis
      - data/assets/anny.whl
    outs:
      - data/${profile}/warp

  fit_warp:
    matrix: *profile
    cmd: scripts/python stages/fit_warp.py ${profile}
    params:
      - ${profile}.fit_warp
    deps:
      - stages/fit_warp.py
      - src/facialscd/correction
      - src/facialscd/evaluation/metrics.py
      - src/facialscd/geometry
      - src/facialscd/inference
      - src/facialscd/photo
      - src/facialscd/study
      - data/dolly
      - data/${profile}/warp
      - models/${profile}/crop
    outs:
      - models/${profile}/complete
      - reports/${profile}/warp
    metrics:
      - reports/${profile}/warp.json

  register:
    matrix: *profile
    cmd: scripts/python stages/register.py ${profile}
    deps:
      - stages/register.py
      - src/facialscd/datasets/photo_table.py
      - src/facialscd/inference/bundle.py
      - src/facialscd/training/promotion.py
      - src/facialscd/training/registry.py
      - src/facialscd/training/served_model.py
      - data/${profile}/splits/photos-validation.parquet
      - data/${profile}/splits/real-validation.parquet
      - models/${profile}/complete
    outs:
      - models/${profile}/registered.json

  # FacialSCDnet as published.
  tune_paper:
    matrix: *profile
    cmd: scripts/python stages/tune_paper.py ${profile}
    meta: {pool: gpu}
    params:
      - ${profile}.paper
      - ${profile}.tune_paper
    deps:
      - stages/tune_paper.py
      - src/facialscd/datasets/frames.py
      - src/facialscd/datasets/imaug.py
      - src/facialscd/datasets/paper_augment.py
      - src/facialscd/synthesis/backdrops.py
      - src/facialscd/synthesis/looks.py
      - src/facialscd/training/paper_network.py
      - src/facialscd/training/paper_pipeline.py
      - src/facialscd/training/paper_settings.py
      - src/facialscd/training/paper_training.py
      - src/facialscd/training/paper_weights.py
      - src/facialscd/training/tuning.py
      - data/assets/vgg16.safetensors
      - data/${profile}/frames
      - data/${profile}/splits/frames-train.parquet
      - data/${profile}/splits/frames-validation.parquet
    outs:
      - models/${profile}/tuned-paper.json

  pretrain_paper:
    matrix: *profile
    cmd: scripts/python stages/pretrain_paper.py ${profile}
    meta: {pool: gpu}
    params:
      - ${profile}.paper
      - ${profile}.pretrain_paper
    deps:
      - stages/pretrain_paper.py
      - src/facialscd/datasets/frames.py
      - src/facialscd/datasets/imaug.py
      - src/facialscd/datasets/paper_augment.py
      - src/facialscd/synthesis/backdrops.py
      - src/facialscd/synthesis/looks.py
      - src/facialscd/training/paper_network.py
      - src/facialscd/training/paper_pipeline.py
      - src/facialscd/training/paper_settings.py
      - src/facialscd/training/paper_training.py
      - src/facialscd/training/paper_weights.py
      - data/assets/vgg16.safetensors
      - data/${profile}/frames
      - data/${profile}/splits/frames-train.parquet
      - data/${profile}/splits/frames-validation.parquet
      - models/${profile}/tuned-paper.json
    outs:
      - models/${profile}/paper-pretrained

  finetune_paper:
    matrix: {profile: ["${profile}"], focal: "${focals_35mm}"}
    cmd: scripts/python stages/finetune_paper.py ${profile} ${item.focal}
    meta: {pool: gpu}
    params:
      - ${profile}.paper
      - ${profile}.finetune_paper
    deps:
      - stages/finetune_paper.py
      - src/facialscd/datasets/frames.py
      - src/facialscd/datasets/imaug.py
      - src/facialscd/datasets/paper_augment.py
      - src/facialscd/inference/crop.py
      - src/facialscd/inference/whole_frame.py
      - src/facialscd/synthesis/backdrops.py
      - src/facialscd/synthesis/looks.py
      - src/facialscd/training/paper_network.py
      - src/facialscd/training/paper_pipeline.py
      - src/facialscd/training/paper_settings.py
      - src/facialscd/training/paper_training.py
      - src/facialscd/training/paper_weights.py
      - data/assets/vgg16.safetensors
      - models/${profile}/paper-pretrained
      - models/${profile}/tuned-paper.json
      - data/${profile}/splits/real-train.parquet
      - data/${profile}/splits/real-validation.parquet
    outs:
      - models/${profile}/paper-finetuned/${item.focal}.safetensors

  ablation:
    matrix: *profile
    cmd: scripts/python stages/ablation.py ${profile}
    meta: {pool: gpu}
    params:
      - ${profile}.ablation
      - ${profile}.paper
      - ${profile}.finetune_paper
    deps:
      - stages/ablation.py
      - src/facialscd/datasets/frames.py
      - src/facialscd/datasets/imaug.py
      - src/facialscd/datasets/paper_augment.py
      - src/facialscd/evaluation/predictions.py
      - src/facialscd/evaluation/tables.py
      - src/facialscd/inference/crop.py
      - src/facialscd/inference/whole_frame.py
      - src/facialscd/synthesis/backdrops.py
      - src/facialscd/synthesis/looks.py
      - src/facialscd/training/paper_network.py
      - src/facialscd/training/paper_pipeline.py
      - src/facialscd/training/paper_settings.py
      - src/facialscd/training/paper_training.py
      - src/facialscd/training/paper_weights.py
      - data/assets/vgg16.safetensors
      - models/${profile}/paper-pretrained
      - models/${profile}/tuned-paper.json
      - data/${profile}/splits/real-train.parquet
      - data/${profile}/splits/real-validation.parquet
      - data/${profile}/splits/real-test.parquet
    outs:
      - reports/${profile}/ablation.csv

  evaluate_paper:
    matrix: *profile
    cmd: scripts/python stages/evaluate_paper.py ${profile}
    params:
      - ${profile}.paper
    deps:
      - stages/evaluate_paper.py
      - src/facialscd/datasets/frames.py
      - src/facialscd/evaluation/metrics.py
      - src/facialscd/evaluation/predictions.py
      - src/facialscd/evaluation/tables.py
      - src/facialscd/inference/bundle.py
      - src/facialscd/inference/crop.py
      - src/facialscd/inference/whole_frame.py
      - src/facialscd/training/paper_bundle.py
      - src/facialscd/training/paper_export.py
      - src/facialscd/training/paper_weights.py
      - data/assets/vgg16.safetensors
      - models/${profile}/calibrated
      - models/${profile}/paper-finetuned
      - data/${profile}/splits/photos-test.parquet
      - data/${profile}/splits/real-train.parquet
      - data/${profile}/splits/real-validation.parquet
      - data/${profile}/splits/real-test.parquet
    outs:
      - models/${profile}/paper
      - reports/${profile}/evaluate_paper.parquet
    metrics:
      - reports/${profile}/evaluate_paper.json

  explain:
    matrix: *profile
    cmd: scripts/python stages/explain.py ${profile}
    params:
      - ${profile}.explain
      - ${profile}.paper
    deps:
      - stages/explain.py
      - src/facialscd/datasets/frames.py
      - src/facialscd/datasets/photo_table.py
      - src/facialscd/evaluation/attribution.py
      - src/facialscd/evaluation/figures.py
      - src/facialscd/evaluation/predictions.py
      - src/facialscd/inference/crop.py
      - src/facialscd/inference/whole_frame.py
      - src/facialscd/training/paper_weights.py
      - data/assets/vgg16.safetensors
      - models/${profile}/paper-finetuned
      - data/${profile}/splits/photos-test.parquet
      - data/${profile}/splits/real-test.parquet
    plots:
      - reports/${profile}/explain/figure-7.png

  # Both models.
  evaluate_report:
    matrix: *profile
    cmd: scripts/python stages/evaluate_report.py ${profile}
    params:
      - ${profile}.baseline
      - ${profile}.paper
      - ${profile}.pretrain
      - ${profile}.pretrain_paper
    deps:
      - stages/evaluate_report.py
      - src/facialscd/evaluation/baseline.py
      - src/facialscd/evaluation/figures.py
      - src/facialscd/evaluation/metrics.py
      - src/facialscd/evaluation/published.py
      - src/facialscd/evaluation/report.py
      - src/facialscd/evaluation/tables.py
      - reports/${profile}/ablation.csv
      - reports/${profile}/baseline.parquet
      - reports/${profile}/evaluate/predictions.parquet
      - reports/${profile}/evaluate_paper.parquet
    outs:
      - reports/${profile}/report

  evaluate_folds:
    matrix: *profile
    cmd: scripts/python stages/evaluate_folds.py ${profile}
    meta: {pool: gpu}
    params:
      - ${profile}.evaluate_folds
      - ${profile}.paper
      - ${profile}.finetune_paper
    deps:
      - stages/evaluate_folds.py
      - src/facialscd/datasets/partition.py
      - src/facialscd/evaluation
      - src/facialscd/geometry
      - src/facialscd/inference
      - src/facialscd/photo
      - src/facialscd/training
      - data/${profile}/tables/real.parquet
      - models/${profile}/pretrained
      - models/${profile}/tuned-crop.json
      - models/${profile}/paper-pretrained
      - models/${profile}/tuned-paper.json
    metrics:
      - reports/${profile}/evaluate_folds.json
