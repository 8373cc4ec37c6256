import type { Geometry } from "geojson";
import { Map as MapIcon, PanelRightClose } from "lucide-react";
import { memo, useMemo } from "react";
import { create } from "zustand";
import { IconButton } from "../controls/IconButton";
import { useText } from "../i18n/language";
import { fitted, HEIGHT, WIDTH, type Projection } from "./projection";
import { boundsOf, describe, type Shapes } from "./shapes";
import "./spatial.css";

const useHidden = create(() => false);

interface Props {
  field: string;
  shapes: Shapes;
  /** The row that stands out. */
  marked: number | undefined;
  onMark: (row: number) => void;
}

/** The geometries of one column of a sample, over a rough coast. */
export const GeometryMap = memo(function GeometryMap({ field, shapes, marked, onMark }: Props) {
  const text = useText().spatial;
  const hidden = useHidden();
  const projection = useMemo(() => fitted(boundsOf(shapes) ?? [0, 0, 0, 0]), [shapes]);
  const drawn = useMemo(
    () =>
      shapes.map(
        (shape, row) =>
          shape?.bounds && (
            <g key={row} data-row={row + 1} onClick={() => onMark(row)}>
              <title>{text.ofRow(row + 1, describe(shape, text))}</title>
              <Outline geometry={shape.geometry} projection={projection} />
            </g>
          ),
      ),
    [shapes, projection, onMark, text],
  );
  if (hidden) {
    return (
      <div className="geometry-map hidden">
        <IconButton icon={MapIcon} label={text.showMap} onClick={() => useHidden.setState(false, true)} />
      </div>
    );
  }
  const outstanding = marked === undefined ? undefined : shapes[marked];
  return (
    <figure className="geometry-map">
      <svg role="img" aria-label={text.mapOf(field)} viewBox={`0 0 ${WIDTH} ${HEIGHT}`} data-sea={!!projection.land}>
        {projection.land && <path className="land" {...projection.land} />}
        {projection.scale && (
          <g className="scale" transform={`translate(${WIDTH - 6} ${HEIGHT - 4})`}>
            <path d={`M0,-3v3h${-projection.scale.length}v-3`} />
            <text y={-6}>{projection.scale.label}</text>
          </g>
        )}
        {drawn}
        {outstanding && (
          <g className="marked">
            <Outline geometry={outstanding.geometry} projection={projection} />
          </g>
        )}
      </svg>
      <figcaption>{field}</figcaption>
      <IconButton icon={PanelRightClose} label={text.hideMap} onClick={() => useHidden.setState(true, true)} />
    </figure>
  );
});

function Outline({ geometry, projection }: { geometry: Geometry; projection: Projection }) {
  if (geometry.type === "GeometryCollection") {
    return geometry.geometries.map((part, index) => <Outline key={index} geometry={part} projection={projection} />);
  }
  return <path data-kind={geometry.type.replace("Multi", "")} d={projection.pathOf(geometry)} />;
}
