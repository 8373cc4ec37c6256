import { counted, formatCount } from "../numbers";

export const en = {
  points: (count: number) => counted(count, "point"),
  mapOf: (field: string) => `Map of ${field}`,
  ofRow: (row: number, shape: string) => `Row ${row}: ${shape}`,
  showMap: "Show the map",
  hideMap: "Hide the map",
  southWest: "South-west",
  northEast: "North-east",
};

export const zh: typeof en = {
  points: (count) => `${formatCount(count)} 个点`,
  mapOf: (field) => `${field} 的地图`,
  ofRow: (row, shape) => `第 ${row} 行：${shape}`,
  showMap: "显示地图",
  hideMap: "收起地图",
  southWest: "西南角",
  northEast: "东北角",
};
