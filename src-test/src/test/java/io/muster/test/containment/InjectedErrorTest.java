package io.muster.test.containment;

import static org.assertj.core.api.Assertions.assertThat;

import com.esotericsoftware.kryo.Kryo;
import com.esotericsoftware.kryo.KryoSerializable;
import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import io.muster.Barrier;
import io.muster.Communicator;
import io.muster.Event;
import io.muster.Job;
import io.muster.Op;
import io.muster.Slice;
import io.muster.UserEvent;
import io.muster.runtime.data.Headroom;
import io.muster.test.LocalJob;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Function;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Throws an error at the first allocation for a value or call of user code, then at the second, and
 * so on until a run gets through. Every run must end, with its result or with that cause.
 */
class InjectedErrorTest {
  private static final AtomicInteger COUNTDOWN = new AtomicInteger();
  private static final String CAUSE = "injected here";
  private static volatile Function<String, Error> error;
  private static volatile boolean injectedInAllocation;
  private static volatile int valueBytes;

  @BeforeAll
  static void watchAllocations() {
    Headroom.probeWith(() -> point(true));
  }

  @AfterAll
  static void stopWatching() {
    Headroom.probeWith(null);
  }

  private static void point(boolean allocation) {
    if (COUNTDOWN.decrementAndGet() == 0) {
      injectedInAllocation = allocation;
      throw error.apply(CAUSE);
    }
  }

  private static <T> T userCode(T result) {
    point(false);
    return result;
  }

  static final class Value implements KryoSerializable {
    private int number;

    Value() {}

    Value(int number) {
      this.number = number;
    }

    Value plus(Value other) {
      return userCode(new Value(number + other.number));
    }

    void is(int expected) {
      assertThat(number).as("a wrong value").isEqualTo(expected);
    }

    @Override
    public void write(Kryo kryo, Output out) {
      out.writeBytes(new byte[valueBytes]);
      out.writeInt(userCode(number));
    }

    @Override
    public void read(Kryo kryo, Input in) {
      in.readBytes(valueBytes);
      number = userCode(in.readInt());
    }
  }

  private enum Route {
    MESSAGES(
        world -> {
          if (world.rank() == 0) {
            world.sendObject(new Value(1), 1, 0);
            world.receiveObjectAsync(Value.class, 1, 0).await().value().is(2);
          } else {
            world.receiveObject(Value.class, 0, 0).value().is(1);
            world.sendObjectAsync(new Value(2), 0, 0).await();
          }
        }),
    TASKS(
        world -> {
          Value one = new Value(1);
          if (world.rank() == 0) {
            Event<Value> two = world.submit(1, there -> one.plus(one));
            Event<Value> four = two.map(value -> value.plus(value));
            world.submit(1, there -> two.await().plus(four.await())).toFuture().join().is(6);
          }
        }),
    USER_EVENTS(
        world -> {
          UserEvent<Value> own = world.newEvent();
          UserEvent<Value> event = world.broadcastObject(own, 0);
          if (world.rank() == 1) {
            event.trigger(new Value(1));
            world.submit(1, there -> event.await().plus(new Value(1))).await().is(2);
          }
          (world.rank() == 0 ? own : event).await().is(1);
        }),
    BARRIERS(
        world -> {
          Barrier<Value> barrier = world.newBarrier(2, new Value(1), Value::plus);
          if (world.rank() == 0) {
            barrier.arriveAndAwait(new Value(2)).is(7);
          } else {
            barrier.arrive(0, new Value(4), Event.all(List.of()));
            barrier.result(0).await().is(7);
          }
        }),
    BROADCAST(world -> world.broadcastObject(new Value(1), 0).is(1)),
    GATHERS(
        world -> {
          world.gatherObject(new Value(1), 0).forEach(value -> value.is(1));
          world.allGatherObject(new Value(world.rank())).get(1).is(1);
        }),
    SCATTERS(
        world -> {
          List<Value> values = List.of(new Value(0), new Value(1));
          world.scatterObject(values, 0).is(world.rank());
          world.allToAllObject(values).forEach(value -> value.is(world.rank()));
        }),
    REDUCTIONS(
        world -> {
          world.allReduceObject(new Value(1), Value::plus).is(2);
          long[] sum = {1};
          world.allReduce(Slice.of(sum), Op.ofLong((left, right) -> userCode(left + right)));
          assertThat(sum).as("a wrong value").containsExactly(2);
        }),
    CALLS(world -> {});

    @SuppressWarnings("ImmutableEnumChecker") // The programs hold no state.
    final Consumer<Communicator> program;

    Route(Consumer<Communicator> program) {
      this.program = program;
    }
  }

  @ParameterizedTest
  @EnumSource
  void aRunEndsWithItsResultOrTheInjectedCause(Route route) throws InterruptedException {
    injectEverywhere(route, 1, 5000);
  }

  @Tag("soak")
  @Timeout(900)
  @ParameterizedTest
  @EnumSource
  void theSameWithValuesInPiecesBetweenTwoNodes(Route route) throws InterruptedException {
    injectEverywhere(route, 2, 70_000);
  }

  private static void injectEverywhere(Route route, int nodes, int bytes)
      throws InterruptedException {
    valueBytes = bytes;
    LocalJob job = start(nodes);
    try {
      for (boolean heap : new boolean[] {true, false}) {
        error = heap ? OutOfMemoryError::new : StackOverflowError::new;
        int at = 0;
        do {
          COUNTDOWN.set(++at);
          List<String> failures = run(job, nodes, route);
          String all = String.join("\n", failures);
          assertThat(all).as("point %d", at).doesNotContain("a wrong value", "DeadlockException");
          if (COUNTDOWN.get() > 0) {
            assertThat(failures).as("with no error").isEmpty();
          } else if (!failures.isEmpty()) {
            assertThat(all).as("point %d", at).containsAnyOf(CAUSE, "has no heap for a value");
          }
          if (all.contains("the runtime of JVM")) {
            assertThat(!heap && injectedInAllocation)
                .as("only an overflow in a poll ends a JVM: %s", all)
                .isTrue();
            job.close();
            job = start(nodes);
          }
        } while (COUNTDOWN.get() <= 0);
        assertThat(at).as("points in %s", route).isGreaterThan(4);
        System.out.printf(
            "%s: %d points for %s%n", route, at - 1, error.apply("").getClass().getSimpleName());
      }
    } finally {
      COUNTDOWN.set(0);
      job.close();
    }
  }

  private static LocalJob start(int nodes) {
    // An event that a rank failed to trigger is a deadlock, whatever the test's other threads do.
    return LocalJob.start(
        nodes == 1 ? LocalJob.Link.IN_JVM : LocalJob.Link.SHARED_MEMORY,
        Map.of("muster.deadlock", "strict"),
        null,
        1,
        1);
  }

  /** Returns what each node that failed has to say. */
  private static List<String> run(LocalJob job, int nodes, Route route)
      throws InterruptedException {
    List<String> failures = new CopyOnWriteArrayList<>();
    List<Thread> callers = new ArrayList<>();
    for (int node = 0; node < (route == Route.CALLS ? 1 : nodes); node++) {
      Job own = job.job(node);
      Runnable caller =
          () -> {
            try {
              if (route == Route.CALLS) {
                Value one = new Value(1);
                own.call(rank -> one.plus(one)).forEach(value -> value.is(2));
              } else {
                own.run(rank -> route.program.accept(rank.world()));
              }
            } catch (RuntimeException | Error e) {
              StringWriter trace = new StringWriter();
              e.printStackTrace(new PrintWriter(trace));
              failures.add(trace.toString());
            }
          };
      callers.add(new Thread(caller));
      callers.get(node).start();
    }
    for (Thread caller : callers) {
      caller.join();
    }
    // A call's other JVM fails by itself, and says why only when it is next asked.
    for (int node = 0; node < nodes && !failures.isEmpty(); node++) {
      try {
        job.job(node).call(rank -> null);
      } catch (RuntimeException e) {
        failures.add(e.toString());
      }
    }
    return failures;
  }
}
