import com.hazelcast.config.Config;
import com.hazelcast.config.JoinConfig;
import com.hazelcast.core.Hazelcast;
import com.hazelcast.core.IExecutorService;
import io.muster.Communicator;
import io.muster.Job;
import io.muster.Rank;
import io.muster.Slice;
import io.muster.bootstrap.Muster;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * One JVM of a case. The first prints each phase's median in microseconds; all end with their
 * input.
 */
public final class TimedReplica {
  private static final long SECOND = 1_000_000_000L;
  private static final long MEASURED_NANOS = 3 * SECOND;
  private static final long COLD_NANOS = 5 * SECOND;
  private static final long PAUSE_NANOS = 2_000_000;

  private record Empty() implements Callable<Integer>, Serializable {
    @Override
    public Integer call() {
      return 0;
    }
  }

  private interface Operation {
    void run() throws Exception;
  }

  private TimedReplica() {}

  public static void main(String[] args) throws Exception {
    int firstPort = Integer.parseInt(args[1]);
    int index = Integer.parseInt(args[2]);
    int jvms = Integer.parseInt(args[3]);
    long warmUpNanos = Long.parseLong(args[4]) * SECOND;
    List<String> seeds =
        IntStream.range(0, jvms).mapToObj(i -> "127.0.0.1:" + (firstPort + i)).toList();
    Callable<String> measurement;
    if (args[0].equals("hazelcast")) {
      IExecutorService executor = hazelcast(firstPort + index, seeds);
      measurement = () -> medians(warmUpNanos, () -> check(submitToAll(executor), jvms));
    } else {
      Job job =
          Muster.builder()
              .cluster(seeds.get(index), seeds)
              .secret(System.getenv("SECRET"))
              .minJvms(jvms)
              .start();
      measurement =
          args[0].equals("call")
              ? () -> medians(warmUpNanos, () -> check(job.call(rank -> 0), jvms))
              : () -> job.call(rank -> roundTrips(rank, warmUpNanos)).get(0);
    }
    try {
      if (index == 0) {
        System.out.println(measurement.call());
      }
      System.in.readAllBytes();
    } catch (Exception e) {
      e.printStackTrace();
    }
    Runtime.getRuntime().halt(0);
  }

  /** Its defaults would look for peers by multicast and in clouds, and report to its makers. */
  private static IExecutorService hazelcast(int port, List<String> members) {
    Config config =
        new Config()
            .setProperty("hazelcast.phone.home.enabled", "false")
            .setProperty("hazelcast.socket.bind.any", "false")
            .setProperty("hazelcast.logging.type", "none")
            .setProperty("hazelcast.wait.seconds.before.join", "0")
            .setProperty("hazelcast.initial.min.cluster.size", "" + members.size());
    config.getNetworkConfig().setPort(port).setPortAutoIncrement(false);
    config.getNetworkConfig().getInterfaces().setEnabled(true).addInterface("127.0.0.1");
    JoinConfig join = config.getNetworkConfig().getJoin();
    join.getAutoDetectionConfig().setEnabled(false);
    join.getMulticastConfig().setEnabled(false);
    join.getTcpIpConfig().setEnabled(true).setMembers(members);
    return Hazelcast.newHazelcastInstance(config).getExecutorService("calls");
  }

  private static List<Integer> submitToAll(IExecutorService executor) throws Exception {
    List<Integer> results = new ArrayList<>();
    for (Future<Integer> future : executor.submitToAllMembers(new Empty()).values()) {
      results.add(future.get());
    }
    return results;
  }

  private static void check(List<Integer> results, int jvms) {
    if (results.size() != jvms) {
      throw new IllegalStateException("%d JVMs gave %s".formatted(jvms, results));
    }
  }

  private static String roundTrips(Rank rank, long warmUpNanos) throws Exception {
    Communicator world = rank.world();
    long[] value = {1};
    Slice data = Slice.of(value);
    if (world.rank() == 1) {
      for (world.receive(data, 0, 0); value[0] != 0; world.receive(data, 0, 0)) {
        world.send(data, 0, 0);
      }
      return "";
    }
    String medians =
        medians(
            warmUpNanos,
            () -> {
              world.send(data, 1, 0);
              world.receive(data, 1, 0);
            });
    value[0] = 0;
    world.send(data, 1, 0);
    return medians;
  }

  /** Times the start of the warm-up, what follows it, and then operations with pauses between. */
  private static String medians(long warmUpNanos, Operation operation) throws Exception {
    LongStream cold = times(Math.min(COLD_NANOS, warmUpNanos), 0, operation);
    times(warmUpNanos - COLD_NANOS, 0, operation);
    LongStream warm = times(MEASURED_NANOS, 0, operation);
    LongStream spaced = times(MEASURED_NANOS, PAUSE_NANOS, operation);
    return median(cold) + " " + median(warm) + " " + median(spaced);
  }

  private static double median(LongStream times) {
    long[] nanos = times.sorted().toArray();
    return nanos[nanos.length / 2] / 1e3;
  }

  private static LongStream times(long totalNanos, long pauseNanos, Operation operation)
      throws Exception {
    LongStream.Builder times = LongStream.builder();
    long start = System.nanoTime();
    for (long before = start; before - start <= totalNanos; before = System.nanoTime()) {
      operation.run();
      times.add(System.nanoTime() - before);
      LockSupport.parkNanos(pauseNanos);
    }
    return times.build();
  }
}
