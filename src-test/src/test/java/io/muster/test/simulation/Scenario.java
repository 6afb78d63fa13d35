package io.muster.test.simulation;

import io.muster.Communicator;
import io.muster.RevokedException;
import io.muster.runtime.barrier.BarrierMember;
import io.muster.runtime.collective.CollectiveKind;
import io.muster.runtime.collective.Distribution;
import io.muster.runtime.collective.Reductions;
import io.muster.runtime.collective.Schedule;
import io.muster.runtime.collective.Signature;
import io.muster.runtime.collective.Sparse;
import io.muster.runtime.communicator.Endpoint;
import io.muster.runtime.data.ElementType;
import io.muster.runtime.data.Operator;
import io.muster.runtime.data.Pieces;
import io.muster.runtime.data.Reduction;
import io.muster.runtime.data.Span;
import io.muster.runtime.event.Awaitable;
import io.muster.runtime.event.Promise;
import io.muster.runtime.event.Result;
import io.muster.runtime.matching.Receive;
import io.muster.runtime.matching.Send;
import io.muster.runtime.task.Submission;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** One member's part in one exercise, with a check of all that it receives. */
final class Scenario {
  private static final int MESSAGES = 3;
  private static final int GENERATIONS = 3;

  private final SimulatedThread strand;
  private final Endpoint endpoint;
  private final Workloads.Exercise exercise;
  private final InvariantChecker checker;
  private final Runnable next;
  private final Consumer<RuntimeException> onFailure;
  private final int rank;
  private final int size;

  Scenario(
      SimulatedThread strand,
      Endpoint endpoint,
      Workloads.Exercise exercise,
      Runnable next,
      Consumer<RuntimeException> onFailure) {
    this.strand = strand;
    this.endpoint = endpoint;
    this.exercise = exercise;
    this.checker = strand.jvm.job.checker;
    this.next = next;
    this.onFailure = onFailure;
    this.rank = endpoint.rank();
    this.size = endpoint.size();
  }

  void start() {
    unlessRefused(
        () -> {
          switch (exercise.kind()) {
            case EXCHANGE -> exchange(false);
            case WILDCARD_EXCHANGE -> exchange(true);
            case BARRIER -> barrier(next);
            case ALL_REDUCE -> allReduce();
            case BROADCAST -> broadcast();
            case SPARSE -> sparse();
            case GENERATIONS -> generations();
            case TASK -> task();
            case FARM -> new FarmScenario(strand, endpoint, exercise).start(next, onFailure);
            case REVOKE -> revoke();
          }
        });
  }

  private void unlessRefused(Runnable call) {
    RuntimeException refusal = endpoint.refusal();
    if (refusal == null) {
      call.run();
    } else {
      onFailure.accept(refusal);
    }
  }

  /** Exchanges share a tag, so that a message that came twice would show in the next one. */
  private void exchange(boolean wildcard) {
    int tag = wildcard ? exercise.serial() : 0;
    List<Send> sends = new ArrayList<>();
    for (int i = 0; i < MESSAGES; i++) {
      long[] data = message(rank, i);
      Send send = endpoint.protocols.messaging.newSend();
      send.start(Span.of(data), 0, data.length, (rank + exercise.peer()) % size, tag, 0);
      sends.add(send);
    }
    receive(0, wildcard, tag, () -> awaitEach(sends.iterator()));
  }

  private void receive(int index, boolean wildcard, int tag, Runnable then) {
    int from = (rank + size - exercise.peer()) % size;
    long[] into = new long[exercise.length()];
    Receive receive = endpoint.protocols.messaging.newReceive();
    receive.start(Span.of(into), 0, into.length, wildcard ? Communicator.ANY_SOURCE : from, tag);
    if (wildcard) {
      giveUpOnLeavers(receive);
    }
    strand.await(
        receive,
        wildcard,
        () -> {
          expect(message(from, index), Arrays.copyOf(into, receive.count()));
          if (index + 1 == MESSAGES) {
            then.run();
          } else {
            unlessRefused(() -> receive(index + 1, wildcard, tag, then));
          }
        },
        onFailure);
  }

  /** The runtime cannot tell that a wildcard needs the member who left, and would fail everyone. */
  private void giveUpOnLeavers(Receive receive) {
    strand.proceedAfter(
        TimeUnit.SECONDS.toNanos(1),
        () -> {
          if (receive.isSettled()) {
            return;
          }
          if (checker.hasLeaver(strand.run(), endpoint.group())) {
            endpoint.revoke(new RevokedException("timed out"));
          } else {
            giveUpOnLeavers(receive);
          }
        });
  }

  /** A short message follows each long one, and must not overtake it. */
  private long[] message(int sender, int index) {
    long first = (((long) exercise.name().hashCode() << 10 | sender) << 2 | index) << 12;
    return LongStream.range(first, first + (index % 2 == 0 ? exercise.length() : 1)).toArray();
  }

  private void awaitEach(Iterator<Send> sends) {
    await(sends.next(), sends.hasNext() ? () -> awaitEach(sends) : next);
  }

  private void barrier(Runnable then) {
    checker.enter(exercise.name());
    collective(
        Signature.of(CollectiveKind.BARRIER),
        Distribution::barrier,
        () -> {
          InvariantChecker.check(
              checker.entered(exercise.name()) == size,
              () -> strand + " left " + exercise.name() + " before all had entered");
          then.run();
        });
  }

  private void allReduce() {
    long[] data = LongStream.range(0, exercise.length()).map(i -> i * rank + 1).toArray();
    Span span = Span.of(data);
    Reduction sum = Reduction.of(Operator.SUM).fitting(ElementType.LONG);
    collective(
        Signature.of(
            CollectiveKind.ALL_REDUCE, Signature.NO_ROOT, Operator.SUM, span.type(), data.length),
        schedule -> Reductions.allReduce(schedule, span, span, sum),
        () -> {
          long ranks = size * (size - 1L) / 2;
          expect(LongStream.range(0, data.length).map(i -> i * ranks + size).toArray(), data);
          next.run();
        });
  }

  private void broadcast() {
    int root = exercise.peer();
    long[] data = rank == root ? message(root, 0) : new long[exercise.length()];
    collective(
        Signature.of(CollectiveKind.BROADCAST, root, null, ElementType.LONG, data.length),
        schedule -> Distribution.broadcast(schedule, Span.of(data), root),
        () -> {
          expect(message(root, 0), data);
          next.run();
        });
  }

  /** Two members in three send to one peer each, and some peers hear from several. */
  private boolean sendsTo(int sender, int receiver) {
    return sender % 3 != 1 && (sender * sender + exercise.peer()) % size == receiver;
  }

  private void sparse() {
    Map<Integer, Span> outgoing = new TreeMap<>();
    IntStream.range(0, size)
        .filter(to -> sendsTo(rank, to))
        .forEach(to -> outgoing.put(to, Span.of(message(rank, to % 2))));
    Sparse exchange = new Sparse(rank, outgoing);
    long signature = Signature.of(CollectiveKind.SPARSE_ALL_TO_ALL);
    collective(signature, exchange::announce, () -> unlessRefused(() -> move(exchange, signature)));
  }

  private void move(Sparse exchange, long signature) {
    Map<Integer, Span> incoming = new TreeMap<>();
    exchange.incomingLengths().forEach((from, n) -> incoming.put(from, Span.of(new long[n])));
    collective(
        signature,
        schedule -> exchange.move(schedule, incoming),
        () -> {
          expect(
              IntStream.range(0, size).filter(from -> sendsTo(from, rank)).asLongStream().toArray(),
              incoming.keySet().stream().mapToLong(from -> from).toArray());
          incoming.forEach((from, data) -> expect(message(from, rank % 2), (long[]) data.array()));
          next.run();
        });
  }

  private void collective(long signature, Consumer<Schedule> algorithm, Runnable then) {
    Schedule schedule = endpoint.protocols.collectives.newSchedule();
    algorithm.accept(schedule);
    endpoint.protocols.collectives.start(schedule, signature);
    await(schedule, then);
  }

  private void generations() {
    BarrierMember seat = endpoint.protocols.serving().barriers.create(size, Scenario::concatenate);
    barrier(() -> unlessRefused(() -> arrive(seat, 0)));
  }

  private static Result concatenate(List<Result> values) {
    ByteBuffer all = ByteBuffer.allocate(values.size());
    values.forEach(value -> all.put(value.value().toArray()));
    return Result.of(Pieces.of(all.array()));
  }

  private void arrive(BarrierMember seat, int generation) {
    Promise<byte[]> result = seat.await(generation);
    seat.arrive(generation, Result.of(Pieces.of(new byte[] {(byte) (rank + generation)})));
    await(
        result,
        () -> {
          byte[] folded = result.await();
          expect(
              LongStream.range(generation, (long) generation + size).map(i -> (byte) i).toArray(),
              IntStream.range(0, folded.length).mapToLong(i -> folded[i]).toArray());
          seat.releaseQuietly(generation);
          if (generation + 1 < GENERATIONS) {
            unlessRefused(() -> arrive(seat, generation + 1));
          } else {
            seat.close();
            next.run();
          }
        });
  }

  private void task() {
    byte[] task = (exercise.name() + " from " + rank).getBytes(StandardCharsets.UTF_8);
    int target = (rank + exercise.peer()) % size;
    Submission<byte[]> submission =
        endpoint.protocols.serving().submissions.create(target, 0, Pieces.of(task), List.of());
    submission.start(null);
    await(
        submission,
        () -> {
          InvariantChecker.check(
              Arrays.equals(task, submission.await()),
              () -> strand + " got another task's result in " + exercise.name());
          next.run();
        });
  }

  /** The others wait for a neighbour who never sends, so only the revocation can free them. */
  private void revoke() {
    if (rank == exercise.peer()) {
      onFailure.accept(new RevokedException("as planned"));
      return;
    }
    Receive receive = endpoint.protocols.messaging.newReceive();
    receive.start(Span.of(new long[1]), 0, 1, (rank + 1) % size, exercise.serial());
    await(
        receive,
        () -> {
          throw new AssertionError(strand + " received what nobody sent in " + exercise.name());
        });
  }

  private void await(Awaitable awaitable, Runnable then) {
    strand.await(awaitable, then, onFailure);
  }

  private void expect(long[] expected, long[] actual) {
    InvariantChecker.check(
        Arrays.equals(expected, actual),
        () ->
            "%s got data that is wrong, repeated or out of order in %s, from element %d on"
                .formatted(strand, exercise.name(), Arrays.mismatch(expected, actual)));
  }
}
