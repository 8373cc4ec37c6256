// Files of other tools: one that converts whole, one in part, and one that is broken.

const reader = { name: "streamreader", parameter: { sliceRecordCount: 2, column: [{ type: "long", value: 1 }] } };

export const JOBS = {
  "old/whole.json": JSON.stringify({ job: { content: [{ reader, writer: { name: "streamwriter", parameter: {} } }] } }),
  "old/partial.ktr": `<transformation>
    <order><hop><from>生成记录</from><to>调用接口</to></hop></order>
    <step><name>生成记录</name><type>RowGenerator</type><limit>3</limit><GUI><xloc>40</xloc><yloc>60</yloc></GUI></step>
    <step><name>调用接口</name><type>SapInput</type><GUI><xloc>200</xloc><yloc>60</yloc></GUI></step>
  </transformation>`,
  "old/broken.ktr": "<transformation>",
};
