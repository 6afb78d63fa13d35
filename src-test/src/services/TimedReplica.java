import com.hazelcast.cluster.Member;
import com.hazelcast.config.Config;
import com.hazelcast.config.JoinConfig;
import com.hazelcast.core.Hazelcast;
import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.core.IExecutorService;
import io.muster.Communicator;
import io.muster.Job;
import io.muster.Rank;
import io.muster.Slice;
import io.muster.bootstrap.Muster;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * One JVM of a case. The first prints a figure for each phase: a median in microseconds, or if the
 * case's name begins with {@code rate-}, the calls a second of eight threads. All end with their input.
 */
public final class TimedReplica {
  private static final long SECOND = 1_000_000_000L;
  private static final long MEASURED_NANOS = 3 * SECOND;
  private static final long COLD_NANOS = 5 * SECOND;
  private static final long PAUSE_NANOS = 2_000_000;

  private static final int THREADS = 8;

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
    String what = args[0].replaceFirst("^rate-", "");
    if (what.equals("roundtrip")) {
      Job job = muster(index, seeds);
      measurement = () -> job.call(rank -> roundTrips(rank, warmUpNanos)).get(0);
    } else {
      Operation operation =
          what.startsWith("hazelcast")
              ? callOf(hazelcast(firstPort + index, seeds), what, jvms)
              : callOf(muster(index, seeds), what, jvms);
      measurement =
          args[0].startsWith("rate-")
              ? () -> rates(warmUpNanos, operation)
              : () -> medians(warmUpNanos, operation);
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

  private static Job muster(int index, List<String> seeds) {
    return Muster.builder()
        .cluster(seeds.get(index), seeds)
        .secret(System.getenv("SECRET"))
        .minJvms(seeds.size())
        .start();
  }

  /** A call on one member goes to any of the others, so that each crosses the network. */
  private static Operation callOf(Job job, String what, int jvms) {
    List<Integer> others =
        job.members().stream().filter(m -> !m.isSelf()).map(m -> m.ranks().get(0)).toList();
    return switch (what) {
      case "one" -> () -> job.callOn(anyOf(others), rank -> 0).get();
      case "each" -> () -> check(valuesOf(job.callEach(rank -> 0).values()), jvms);
      default -> () -> check(job.call(rank -> 0), jvms);
    };
  }

  private static Operation callOf(HazelcastInstance instance, String what, int jvms) {
    IExecutorService executor = instance.getExecutorService("calls");
    List<Member> others =
        instance.getCluster().getMembers().stream().filter(m -> !m.localMember()).toList();
    return what.equals("hazelcast-one")
        ? () -> executor.submitToMember(new Empty(), anyOf(others)).get()
        : () -> check(valuesOf(executor.submitToAllMembers(new Empty()).values()), jvms);
  }

  private static <T> T anyOf(List<T> choices) {
    return choices.get(ThreadLocalRandom.current().nextInt(choices.size()));
  }

  /** Its defaults would look for peers by multicast and in clouds, and report to its makers. */
  private static HazelcastInstance hazelcast(int port, List<String> members) {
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
    return Hazelcast.newHazelcastInstance(config);
  }

  private static List<Integer> valuesOf(Collection<? extends Future<Integer>> futures) throws Exception {
    List<Integer> results = new ArrayList<>();
    for (Future<Integer> future : futures) {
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

  /** Counts the calls at the start of the warm-up, and after it. The threads end with the JVM. */
  private static String rates(long warmUpNanos, Operation operation) throws InterruptedException {
    LongAdder calls = new LongAdder();
    for (int i = 0; i < THREADS; i++) {
      new Thread(() -> repeat(operation, calls)).start();
    }
    double cold = rate(calls, Math.min(COLD_NANOS, warmUpNanos));
    TimeUnit.NANOSECONDS.sleep(warmUpNanos - COLD_NANOS);
    return cold + " " + rate(calls, MEASURED_NANOS);
  }

  private static void repeat(Operation operation, LongAdder calls) {
    try {
      while (true) {
        operation.run();
        calls.increment();
      }
    } catch (Exception e) {
      e.printStackTrace();
      Runtime.getRuntime().halt(1);
    }
  }

  private static double rate(LongAdder calls, long nanos) throws InterruptedException {
    long before = calls.sum();
    long start = System.nanoTime();
    TimeUnit.NANOSECONDS.sleep(nanos);
    return (calls.sum() - before) * (double) SECOND / (System.nanoTime() - start);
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
