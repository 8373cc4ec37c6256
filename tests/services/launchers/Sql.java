import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Types;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;

/** Answers each line of JSON on standard input, a Request, with one on standard output. A request is one session. */
public class Sql {
  static class Request {
    String url, user, password;
    List<String> statements;
  }

  public static void main(String[] args) throws Exception {
    var answers = System.out;
    System.setOut(System.err); // so that no library writes between the answers
    Gson gson = new GsonBuilder().serializeNulls().serializeSpecialFloatingPointValues().create();
    var requests = new BufferedReader(new InputStreamReader(System.in));
    for (String line; (line = requests.readLine()) != null; ) {
      answers.println(gson.toJson(answer(gson.fromJson(line, Request.class))));
      answers.flush();
    }
    System.exit(0);
  }

  static Map<String, Object> answer(Request request) {
    var results = new ArrayList<Object>();
    var doing = "connecting";
    try (var connection = DriverManager.getConnection(request.url, request.user, request.password);
        var statement = connection.createStatement()) {
      for (var sql : request.statements) {
        doing = sql;
        results.add(statement.execute(sql) ? rows(statement.getResultSet()) : List.of());
      }
      return Map.of("results", results);
    } catch (SQLException | RuntimeException error) {
      return Map.of("error", doing + ": " + error);
    }
  }

  static List<Object> rows(ResultSet result) throws SQLException {
    var rows = new ArrayList<Object>();
    var columns = result.getMetaData();
    while (result.next()) {
      var row = new ArrayList<Object>();
      for (int i = 1; i <= columns.getColumnCount(); i++) {
        row.add(result.getObject(i) == null ? null : switch (columns.getColumnType(i)) {
          case Types.BOOLEAN, Types.TINYINT, Types.SMALLINT, Types.INTEGER, Types.BIGINT, Types.FLOAT, Types.DOUBLE -> result.getObject(i);
          case Types.DECIMAL -> Map.of("decimal", result.getString(i));
          case Types.BINARY -> Map.of("binary", HexFormat.of().formatHex((byte[]) result.getObject(i)));
          default -> result.getString(i);
        });
      }
      rows.add(row);
    }
    return rows;
  }
}
