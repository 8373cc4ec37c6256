import java.io.File;
import java.util.ArrayList;
import org.apache.commons.io.FileUtils;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.ha.HAServiceProtocol.RequestSource;
import org.apache.hadoop.ha.HAServiceProtocol.StateChangeRequestInfo;
import org.apache.hadoop.hdfs.HdfsConfiguration;
import org.apache.hadoop.hdfs.server.datanode.DataNode;
import org.apache.hadoop.hdfs.server.namenode.NameNode;
import org.apache.hadoop.metrics2.lib.DefaultMetricsSystem;
import org.apache.hadoop.security.UserGroupInformation;

/**
 * Hdfs [NAMENODE_ID...]: a new file system in one JVM, with one DataNode. Makes the file `ready` once it can be written.
 * With ids the first NameNode is the active one, until a file `failover` asks for the next; the file is removed when that is done.
 */
public class Hdfs {
  public static void main(String[] ids) throws Exception {
    Thread.currentThread().setUncaughtExceptionHandler((thread, error) -> {
      error.printStackTrace();
      System.exit(1); // or the NameNode's threads keep a failed start alive
    });
    DefaultMetricsSystem.setMiniClusterMode(true); // the daemons register the same metrics
    UserGroupInformation.setConfiguration(new HdfsConfiguration());

    var nameNodes = new ArrayList<NameNode>();
    for (int i = 0; i < Math.max(1, ids.length); i++) {
      var conf = new HdfsConfiguration();
      conf.set("dfs.namenode.name.dir", new File("name" + i).getAbsoluteFile().toURI().toString());
      if (ids.length > 0) conf.set("dfs.ha.namenode.id", ids[i]);
      if (i == 0) {
        NameNode.format(new HdfsConfiguration(conf));
        for (int other = 1; other < ids.length; other++) FileUtils.copyDirectory(new File("name0"), new File("name" + other));
      }
      nameNodes.add(NameNode.createNameNode(new String[0], conf));
    }
    var active = nameNodes.get(0);
    if (ids.length > 0) active.getRpcServer().transitionToActive(request());
    var dataNode = DataNode.createDataNode(new String[0], new HdfsConfiguration());
    while (!dataNode.isDatanodeFullyStarted(true) || active.isInSafeMode()) Thread.sleep(100);
    for (var folder : new String[] {"/tmp", "/user", "/warehouse"}) {
      active.getRpcServer().mkdirs(folder, new FsPermission((short) 0777), true);
    }
    new File("ready").createNewFile();

    for (var failover = new File("failover"); ; Thread.sleep(100)) {
      if (!failover.exists()) continue;
      active.getRpcServer().transitionToStandby(request());
      active = nameNodes.get((nameNodes.indexOf(active) + 1) % nameNodes.size());
      active.getRpcServer().transitionToActive(request());
      failover.delete();
    }
  }

  static StateChangeRequestInfo request() {
    return new StateChangeRequestInfo(RequestSource.REQUEST_BY_USER);
  }
}
