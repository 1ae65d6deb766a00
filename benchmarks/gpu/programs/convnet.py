"""ResNet-50 training in mixed precision, with batches from the host and a log every tenth step."""

import time

import torch
import torchvision

STEPS = 60
torch.backends.cudnn.benchmark = True
model = torchvision.models.resnet50().cuda().to(memory_format=torch.channels_last)
optimiser = torch.optim.SGD(model.parameters(), 0.01, momentum=0.9)
images, labels = torch.randn(128, 3, 224, 224), torch.randint(1000, (128,))


def step(number: int) -> None:
    batch = images.cuda().to(memory_format=torch.channels_last)
    with torch.autocast("cuda", torch.bfloat16):
        logits = model(batch)
        loss = torch.nn.functional.cross_entropy(logits, labels.cuda())
    optimiser.zero_grad()
    loss.backward()
    optimiser.step()
    if number % 10 == 0:
        right = (logits.argmax(1) == labels.cuda()).float().mean()
        print(f"step {number}: loss {loss.item():.3f}, accuracy {right.item():.2f}")


for number in range(3):
    step(number)
torch.cuda.synchronize()
start = time.perf_counter()
for number in range(STEPS):
    step(number)
torch.cuda.synchronize()
print(f"convnet: {(time.perf_counter() - start) / STEPS * 1e3:.4f} ms/step")
