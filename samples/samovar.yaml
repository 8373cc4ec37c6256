version: 1
name: Samples
time-zone: Asia/Shanghai
