package app;

import io.muster.Job;
import io.muster.Op;
import io.muster.bootstrap.Muster;
import java.io.IOException;
import java.net.Socket;
import java.util.List;

/** One replica of a job whose members are each packaged in another way. */
public final class Replica {
  private record Answer(String packaging, long ranks) {}

  private Replica() {}

  /** The arguments are its name, its port, and the ports of all replicas. */
  public static void main(String[] args) throws Exception {
    List<String> seeds = List.of(args).stream().skip(2).map(port -> "127.0.0.1:" + port).toList();
    try (Job job =
        Muster.builder()
            .cluster("127.0.0.1:" + args[1], seeds)
            .secret(System.getenv("SECRET"))
            .set("muster.link", "tcp")
            .set("muster.encrypt", "on")
            .minJvms(seeds.size())
            .provide(String.class, args[0])
            .start()) {
      List<Answer> answers =
          job.call(rank -> new Answer(rank.local(String.class), rank.world().allReduce(1, Op.SUM)));
      while (job.isRunning() && !listens(Integer.parseInt(args[1]) + 1000)) {
        Thread.sleep(100);
      }
      job.run(rank -> rank.world().barrier());
      System.out.println(answers.stream().map(a -> a.packaging() + "/" + a.ranks()).sorted().toList());
    }
  }

  /** Pekko's remoting starts behind the job, and needs the most of the packaging. */
  private static boolean listens(int port) {
    try (Socket socket = new Socket("127.0.0.1", port)) {
      return socket.isConnected();
    } catch (IOException notYet) {
      return false;
    }
  }
}
