import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.StringJoiner;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.NamespaceDescriptor;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.*;
import org.apache.hadoop.hbase.util.Bytes;

/** HBase's own client. It answers each line on standard input, a command and its words, with one on standard output. Bytes are in hex. */
public class Hbase {
  static final HexFormat HEX = HexFormat.of();

  public static void main(String[] args) throws Exception {
    var answers = System.out;
    System.setOut(System.err);
    var connection = ConnectionFactory.createConnection();
    var requests = new BufferedReader(new InputStreamReader(System.in));
    for (String line; (line = requests.readLine()) != null; ) {
      try {
        var words = line.split(" ", -1);
        answers.println("ok " + answer(connection, words[0], TableName.valueOf(words[1]), Arrays.copyOfRange(words, 2, words.length)));
      } catch (Exception error) {
        answers.println(error.toString().replace('\n', ' '));
      }
      answers.flush();
    }
    System.exit(0);
  }

  static StringJoiner answer(Connection connection, String command, TableName name, String[] words) throws Exception {
    var answer = new StringJoiner(" ");
    try (var admin = connection.getAdmin(); var table = connection.getTable(name)) {
      switch (command) {
        case "create" -> {
          if (!Arrays.asList(admin.listNamespaces()).contains(name.getNamespaceAsString())) {
            admin.createNamespace(NamespaceDescriptor.create(name.getNamespaceAsString()).build());
          }
          var families = Arrays.stream(words[0].split(",")).map(ColumnFamilyDescriptorBuilder::of).toList();
          var descriptor = TableDescriptorBuilder.newBuilder(name).setColumnFamilies(families).build();
          var splits = Arrays.stream(words).skip(1).map(HEX::parseHex).toArray(byte[][]::new);
          if (splits.length == 0) admin.createTable(descriptor);
          else admin.createTable(descriptor, splits);
        }
        case "put" -> table.put(new Put(HEX.parseHex(words[0])).addColumn(HEX.parseHex(words[1]), HEX.parseHex(words[2]), HEX.parseHex(words[3])));
        case "scan", "get" -> {
          var rows = command.equals("get") ? Arrays.asList(table.get(new Get(HEX.parseHex(words[0])))) : table.getScanner(new Scan());
          for (var row : rows) {
            for (var cell : row.rawCells()) {
              var parts = new byte[][] {CellUtil.cloneRow(cell), CellUtil.cloneFamily(cell), CellUtil.cloneQualifier(cell), CellUtil.cloneValue(cell)};
              answer.add(String.join(",", Arrays.stream(parts).map(HEX::formatHex).toList()) + "," + cell.getTimestamp());
            }
          }
        }
        case "digest" -> {
          long cells = 0, sum = 0;
          for (var row : table.getScanner(new Scan())) {
            for (var cell : row.rawCells()) {
              cells++;
              sum += Arrays.deepHashCode(new byte[][] {row.getRow(), CellUtil.cloneQualifier(cell), CellUtil.cloneValue(cell)});
            }
          }
          answer.add("" + cells).add("" + sum);
        }
        case "decimal" -> answer.add(HEX.formatHex(Bytes.toBytes(new java.math.BigDecimal(words[0]))));
        case "split" -> admin.splitRegionAsync(connection.getRegionLocator(name).getRegionLocation(HEX.parseHex(words[0]), true).getRegion().getRegionName(), HEX.parseHex(words[0])).get();
        case "regions" -> admin.getRegions(name).forEach(region -> answer.add(region.getEncodedName()));
        case "flush" -> admin.flush(name);
        case "compact" -> admin.majorCompact(name);
        case "disable" -> admin.disableTable(name);
        case "enable" -> admin.enableTable(name);
        case "drop" -> {
          admin.disableTable(name);
          admin.deleteTable(name);
        }
        default -> throw new IllegalArgumentException(command);
      }
    }
    return answer;
  }
}
