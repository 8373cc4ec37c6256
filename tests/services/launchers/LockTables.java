import org.apache.hadoop.hive.metastore.txn.TxnDbUtil;

/** Makes the tables for locks and transactions in the database of a Hive 1 metastore. */
public class LockTables {
  public static void main(String[] args) throws Exception {
    TxnDbUtil.prepDb();
  }
}
