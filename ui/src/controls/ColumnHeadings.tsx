interface Props<Column extends string> {
  columns: readonly Column[];
  titles: Record<Column, string>;
}

export function ColumnHeadings<Column extends string>({ columns, titles }: Props<Column>) {
  return columns.map((column) => (
    <th key={column} data-column={column}>
      {titles[column]}
    </th>
  ));
}
