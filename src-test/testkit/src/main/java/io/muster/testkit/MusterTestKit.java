package io.muster.testkit;

import io.muster.Job;
import io.muster.Program;
import io.muster.Task;
import io.muster.actors.system.ActorSystems;
import io.muster.bootstrap.Muster;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.apache.pekko.actor.testkit.typed.javadsl.TestProbe;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.jspecify.annotations.Nullable;

/**
 * A job whose JVMs are all nodes inside the test's own JVM, and the faults that can befall it. The
 * nodes run the shipped actors and protocols over links in memory, and open no port.
 *
 * <p>JVMs count from 0, and JVM {@code j} starts with the ranks from {@code j * ranksPerJvm}. Every
 * method is local: the kit calls each JVM for the test. Thread-safe; a rank may inject faults.
 */
public final class MusterTestKit implements AutoCloseable {
  private final FaultSchedule schedule;
  private final Nodes nodes;
  private final KitRuns runs;
  private final KitJoins joins;
  private @Nullable ActorSystem<Void> probes;

  private MusterTestKit(Builder builder, FaultSchedule.Observer observer) {
    schedule = new FaultSchedule(observer);
    nodes =
        new Nodes(
            builder.jvms, builder.ranksPerJvm, builder.configure, new CountingProxies(schedule));
    runs = new KitRuns(nodes, schedule, builder.timeout);
    joins = new KitJoins(nodes, builder.timeout);
  }

  /** Returns a builder for one JVM with one rank. */
  public static Builder builder() {
    return new Builder();
  }

  /** The shape of a kit. Not thread-safe, and can be used again. */
  public static final class Builder {
    private int jvms = 1;
    private int ranksPerJvm = 1;
    private Consumer<Muster.Builder> configure = each -> {};
    private Duration timeout = Duration.ofMinutes(1);
    private int maxDeaths = 500;
    private long seed;

    private Builder() {}

    /** Sets how many JVMs the job has, 1 by default. */
    public Builder jvms(int count) {
      jvms = positive(count, "jvms");
      return this;
    }

    /** Sets how many ranks each JVM starts with, 1 by default. */
    public Builder ranksPerJvm(int count) {
      ranksPerJvm = positive(count, "ranksPerJvm");
      return this;
    }

    /**
     * Adds a set-up for each JVM's builder, for settings, serializers and the like. It runs after
     * the kit has set {@code muster.deadlock} to {@code strict} and {@code muster.silence-timeout}
     * to half a second. What it says of ranks, links, addresses and joining has no effect.
     */
    public Builder configure(Consumer<Muster.Builder> each) {
      configure = configure.andThen(Objects.requireNonNull(each, "each"));
      return this;
    }

    /**
     * Sets how long a run or a call may take before it counts as hung, one minute by default. Time
     * at a breakpoint that stops all threads does not count.
     */
    public Builder timeout(Duration limit) {
      if (limit.toMillis() < 1) {
        throw new IllegalArgumentException("the timeout must be 1 ms or more, not " + limit);
      }
      timeout = limit;
      return this;
    }

    /** Sets how many points {@link #verifyEveryDeath} tries at most, 500 by default. */
    public Builder maxDeaths(int count) {
      maxDeaths = positive(count, "maxDeaths");
      return this;
    }

    /** Sets the seed of the sample that {@link #verifyEveryDeath} may take, 0 by default. */
    public Builder seed(long value) {
      seed = value;
      return this;
    }

    /** Starts the JVMs, and returns once they have met. */
    public MusterTestKit start() {
      return start(new FaultSchedule.Observer() {});
    }

    private MusterTestKit start(FaultSchedule.Observer observer) {
      MusterTestKit kit = new MusterTestKit(this, observer);
      try {
        kit.nodes.start();
        return kit;
      } catch (RuntimeException | Error e) {
        kit.stop();
        throw e;
      }
    }

    /**
     * Calls a task once undisturbed, then once for each point at which a rank can die: before its
     * task starts, before each of its communicating calls, and before its task returns. Each time
     * has a fresh kit. If the undisturbed ranks all gave the same result, every survivor must give
     * it too. Otherwise the first result, which is that of the lowest rank to return, must equal
     * the undisturbed first. Arrays are compared by content.
     *
     * <p>No program can handle a death that comes after the others have returned. So a death just
     * before the return may fail the call as unhandled, if no survivor throws, hangs or gives
     * another result than the agreed one.
     *
     * <p>Past {@link #maxDeaths} points it tries a seeded sample, and says so on standard error.
     *
     * @throws AssertionError at the first death that changes the answer, fails the call or hangs
     *     it; the message has the line of the task's code, and the statement that replays the death
     * @throws io.muster.JobFailedException if the undisturbed call fails
     * @throws IllegalArgumentException if the task cannot travel, or if the job has only one rank
     */
    public <T> void verifyEveryDeath(Task<T> task) {
      Objects.requireNonNull(task, "task");
      if (jvms == 1 && ranksPerJvm == 1) {
        throw new IllegalArgumentException(
            "nobody survives the death of the only rank; raise jvms or ranksPerJvm");
      }
      new EveryDeath(this::start, task).verify(maxDeaths, seed);
    }

    private static int positive(int count, String name) {
      if (count < 1) {
        throw new IllegalArgumentException(name + " must be 1 or more, not " + count);
      }
      return count;
    }
  }

  /**
   * Runs a program on every live rank, and returns when the JVMs that are still in the job have
   * ended it. The program is not copied, so it may capture probes and the test's variables. Runs
   * from several threads take turns.
   *
   * @throws AssertionError a rank's own, if its assertion was the first thing to fail; or one with
   *     the job's status if the run outlasts the timeout or the thread is interrupted, after which
   *     every JVM is dead
   * @throws io.muster.JobFailedException if a rank threw anything else, or died and no survivor
   *     handled its death
   * @throws IllegalStateException if the kit is closed, or no JVM is left
   */
  public void run(Program program) {
    runs.run(Objects.requireNonNull(program, "program"));
  }

  /**
   * Runs a copy of a task on every live rank, as {@link Job#call} does, from the lowest JVM that no
   * fault is aimed at. Throws as {@link #run} does, but a rank's assertion arrives as a copy.
   *
   * @return the results of the ranks that returned, in rank order
   */
  public <T> List<T> call(Task<T> task) {
    return runs.call(Objects.requireNonNull(task, "task"));
  }

  /** Returns a JVM's part in the job, as a service would hold it. Its calls count for faults. */
  public Job job(int jvm) {
    return nodes.get(jvm).job();
  }

  /** The rank with this id dies, as by {@code Rank.crash}. Its JVM lives on. */
  public Fault kill(int rank) {
    if (rank < 0) {
      throw new IllegalArgumentException("there is no rank " + rank);
    }
    return fault("kill(" + rank + ")", Set.of(), () -> nodes.kill(rank));
  }

  /** A JVM dies with all its ranks, as by SIGKILL. Those that can reach it have proof at once. */
  public Fault killJvm(int jvm) {
    return fault("killJvm(" + jvm + ")", Set.of(checked(jvm)), () -> nodes.killJvm(jvm));
  }

  /**
   * A JVM stands still until {@link #heal}: it sends and handles nothing, and each of its threads
   * stops at its next call of Muster. The others give it up if that outlasts the silence timeout.
   */
  public Fault pause(int jvm) {
    return fault("pause(" + jvm + ")", Set.of(checked(jvm)), () -> nodes.pause(jvm));
  }

  /**
   * What these JVMs and all the others send each other is held until {@link #heal}. If that
   * outlasts the silence timeout the JVMs vote, and only a majority goes on.
   *
   * @throws IllegalArgumentException unless there are JVMs on both sides
   */
  public Fault partition(Set<Integer> jvms) {
    Set<Integer> side = new TreeSet<>(jvms);
    side.forEach(this::checked);
    Set<Integer> rest = new TreeSet<>();
    nodes.all().stream()
        .map(node -> node.jvm)
        .filter(jvm -> !side.contains(jvm))
        .forEach(rest::add);
    if (side.isEmpty() || rest.isEmpty()) {
      throw new IllegalArgumentException(
          "a partition needs JVMs on both sides, not " + side + " and " + rest);
    }
    boolean loses = side.size() == rest.size() ? rest.contains(0) : side.size() < rest.size();
    String list = side.stream().map(String::valueOf).collect(Collectors.joining(", "));
    return fault(
        "partition(Set.of(" + list + "))", loses ? side : rest, () -> nodes.partition(side));
  }

  /**
   * Whatever one JVM sends to another takes this much longer, in order, until {@link #heal}. A
   * delay is never taken for silence.
   *
   * @throws IllegalArgumentException if the JVMs are the same, or the time is not 0 to 365 days
   */
  public Fault delay(int fromJvm, int toJvm, Duration time) {
    if (checked(fromJvm) == checked(toJvm)) {
      throw new IllegalArgumentException("a delay needs two JVMs, but both are " + toJvm);
    } else if (time.isNegative() || time.toDays() > 365) {
      throw new IllegalArgumentException("a delay must be 0 to 365 days, not " + time);
    }
    return fault(
        "delay(%s, %s, Duration.parse(\"%s\"))".formatted(fromJvm, toJvm, time),
        Set.of(),
        () -> nodes.delay(fromJvm, toJvm, time));
  }

  private int checked(int jvm) {
    return nodes.get(jvm).jvm;
  }

  private Fault fault(String source, Set<Integer> victims, Runnable action) {
    return new KitFault(nodes, schedule, source, victims, action);
  }

  /** Ends every pause, partition and delay, and delivers what they held. The dead stay dead. */
  public void heal() {
    nodes.heal();
  }

  /**
   * Starts a fresh JVM in the place of this one, and returns once every member knows it. A JVM that
   * is alive and well first closes in order, as in a rolling deploy; any other is killed. The new
   * one takes the old one's rank ids unless replacements hold them, and its probe of notices. Call
   * it from the test, not from a rank, and ask {@link #job} anew afterwards.
   *
   * @throws IllegalStateException if no other JVM is left in the job, or the kit is closed
   * @throws AssertionError if it has not joined within the timeout
   */
  public void restart(int jvm) {
    joins.restart(jvm);
  }

  /**
   * Starts one more JVM, which joins the job as a new replica does, and returns once every member
   * knows it. It takes the lowest rank ids that are free. Call it from the test, not from a rank.
   *
   * @return its number in the kit, which is one more than the highest so far
   * @throws IllegalStateException if no JVM is left in the job, or the kit is closed
   * @throws AssertionError if it has not joined within the timeout
   */
  public int addJvm() {
    return joins.add();
  }

  /**
   * Returns the probe that gets a JVM's notices, from the kit's start. It can still be read once
   * the kit is closed.
   *
   * @throws IllegalStateException if the kit is closed
   */
  public synchronized TestProbe<Notice> notices(int jvm) {
    nodes.checkOpen();
    if (probes == null) {
      probes = ActorSystems.local(Behaviors.empty());
    }
    return nodes.get(jvm).notices.probe(probes);
  }

  /**
   * Idempotent: heals, and stops every JVM in order.
   *
   * @throws AssertionError if a fault was set and never happened
   */
  @Override
  public void close() {
    List<String> missed = stop() ? schedule.missed() : List.of();
    if (!missed.isEmpty()) {
      throw new AssertionError(String.join("\n", missed));
    }
  }

  /** Tells whether this call closed the kit. */
  boolean stop() {
    if (!nodes.close()) {
      return false;
    }
    synchronized (this) {
      if (probes != null) {
        nodes.all().forEach(node -> node.notices.flush());
        probes.terminate();
        probes.getWhenTerminated().toCompletableFuture().join();
      }
    }
    return true;
  }
}
