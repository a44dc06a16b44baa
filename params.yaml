# Every top-level key but `assets` is a profile: `scripts/pipeline profile NAME` chooses one.
# A section is named after the stage that reads it. docs/training.md lists every key.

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
    learning_rate: 5.0e-4
  finetune:
    epochs: 1
    steps_per_epoch: 30
    learning_rate: 3.0e-5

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
    steps_per_epoch: 4
    batch_size: 8
    learning_rate: 3.0e-4
    validation_crops: 8
  finetune:
    epochs: 1
    steps_per_epoch: 2
    batch_size: 8
    learning_rate: 3.0e-5
    validation_crops: 8

release:
  render:
    seed: 0
    ict_folder: data/ict-facekit
    crops: {people: 9000, views: 8}
    photos: {people: 900, views: 3}
    standin: {people: 100, views: 4}
    unseen: {people: 120, views: 3}
  split:
    method: person
  pretrain:
    epochs: 20
    steps_per_epoch: 450
    learning_rate: 5.0e-4
  finetune:
    epochs: 1
    steps_per_epoch: 60
    learning_rate: 1.0e-5

assets:
  anny.whl:
    requirement: anny==0.6.2
    sha256: bad70bdc2be0dfa9880d60129c3a1339678f08f493184f637dc2825c3e27b8d2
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
