export const en = {
  title: "Canvas",
  zoomIn: "Zoom in",
  zoomOut: "Zoom out",
  fit: "Fit to view",
  deleteHop: "Delete hop",
  hop: (from: string, to: string) => `Hop from ${from} to ${to}`,
  hopKeys: "Press Enter to select this hop, and Delete to remove it.",
  refusals: {
    cycle: () => "That hop would make a loop. Rows flow one way only.",
    duplicate: () => "That hop is already there.",
    "no-input": (step: string) => `${step} is a source and takes no input.`,
    full: (step: string) => `${step} takes no more inputs. Delete one of its hops first.`,
  },
};

export const zh: typeof en = {
  title: "画布",
  zoomIn: "放大",
  zoomOut: "缩小",
  fit: "适应画布",
  deleteHop: "删除连线",
  hop: (from, to) => `从 ${from} 到 ${to} 的连线`,
  hopKeys: "按回车键选中连线，按 Delete 键删除。",
  refusals: {
    cycle: () => "这条连线会形成环路，数据只能单向流动。",
    duplicate: () => "这条连线已经存在。",
    "no-input": (step) => `${step} 是数据源，不接受输入。`,
    full: (step) => `${step} 的输入已满，请先删除一条连线。`,
  },
};
