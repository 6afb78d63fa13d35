package io.muster.runtime.collective;

import io.muster.MismatchException;
import io.muster.TaskFailedException;
import io.muster.runtime.collective.Step.Action;
import io.muster.runtime.data.ElementType;
import io.muster.runtime.data.Operator;
import io.muster.runtime.data.Reduction;
import io.muster.runtime.data.Span;
import io.muster.runtime.event.Operation;
import io.muster.runtime.event.Scope;
import io.muster.runtime.event.WaitReason;
import io.muster.runtime.event.Work;
import io.muster.runtime.matching.Receive;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One member's part in one collective: a list of steps over point-to-point messages, which an
 * algorithm writes and which then runs by itself as messages come. One that succeeded can be used
 * again, and then allocates nothing.
 */
public final class Schedule extends Operation implements Operation.Observer {
  private static final Reduction NO_REDUCTION = Reduction.of(Operator.REPLACE);

  private final Collectives owner;
  private final List<Span> borrowed = new ArrayList<>();
  private Step[] steps = new Step[0];
  private int stepCount;
  private int next;
  private int underWay;
  private boolean advancing;
  private boolean combining;
  private Reduction reduction = NO_REDUCTION;
  private @Nullable IntConsumer stage;
  private int stagesDone;
  private int stages;

  long signature;
  int sequence;
  int ticks;
  private final BitSet asked = new BitSet(0);

  Schedule(Collectives owner) {
    this.owner = owner;
  }

  int rank() {
    return owner.port.rank();
  }

  int size() {
    return owner.port.size();
  }

  /** Returns the rank so many places on, going round. */
  int shifted(int rank, int places) {
    int sum = rank + places;
    return sum < 0 ? sum + size() : sum >= size() ? sum - size() : sum;
  }

  /** Lends a plain span until the collective ends. */
  Span scratch(ElementType type, int length) {
    Span span = owner.scratch.take(type, length);
    borrowed.add(span);
    return span;
  }

  void reduceWith(Reduction reduction) {
    this.reduction = reduction;
  }

  /**
   * Tells whether {@link #combine} may use a span of the user's. A user's op runs away from the
   * lock, where it could not be stopped once the call has failed, so it sees only scratch.
   */
  boolean combinesIn(Span span) {
    return span.isPlain() && !reduction.isCustom();
  }

  public void send(int to, Span data, int index, int count) {
    Step step = add(Action.SEND, count);
    step.peer = to;
    step.in = data;
    step.inIndex = index;
  }

  public void receive(int from, Span into, int index, int count) {
    Step step = add(Action.RECEIVE, count);
    step.peer = from;
    step.out = into;
    step.outIndex = index;
  }

  public void await() {
    add(Action.AWAIT, 0);
  }

  public void copy(Span from, int fromIndex, Span to, int toIndex, int count) {
    if (from != to || fromIndex != toIndex) {
      Step step = add(Action.COPY, count);
      step.in = from;
      step.inIndex = fromIndex;
      step.out = to;
      step.outIndex = toIndex;
    }
  }

  void combine(Span left, int leftIndex, Span right, int rightIndex, Span out, int at, int count) {
    Step step = add(Action.COMBINE, count);
    step.in = left;
    step.inIndex = leftIndex;
    step.right = right;
    step.rightIndex = rightIndex;
    step.out = out;
    step.outIndex = at;
  }

  /** Ends the list with stages, each of which writes its steps when all before it are done. */
  void thenRepeat(int times, IntConsumer stage) {
    this.stage = stage;
    this.stages = times;
    this.stagesDone = 0;
  }

  /** Gives up, because the members' counts do not fit together. */
  void refuse(String why) {
    owner.port.revoke(new MismatchException(Signature.describe(signature) + ": " + why));
  }

  private Step add(Action action, int count) {
    if (stepCount == steps.length) {
      steps = Arrays.copyOf(steps, Math.max(4, stepCount * 2));
      Arrays.setAll(steps, i -> i < stepCount ? steps[i] : new Step());
    }
    Step step = steps[stepCount++];
    step.action = action;
    step.count = count;
    return step;
  }

  void open() {
    reopen();
    ticks = 0;
    asked.clear();
  }

  void advance() {
    if (advancing) {
      return;
    }
    advancing = true;
    while (!isSettled() && !combining) {
      Step step = next < stepCount ? steps[next] : null;
      if (underWay > 0 && (step == null || step.action == Action.AWAIT)) {
        break;
      }
      if (step != null) {
        next++;
        perform(step);
      } else {
        endStage();
      }
    }
    advancing = false;
  }

  private void endStage() {
    for (int i = 0; i < stepCount; i++) {
      steps[i].release();
    }
    stepCount = 0;
    next = 0;
    if (stage != null && stagesDone < stages) {
      stage.accept(stagesDone++);
      return;
    }
    stage = null;
    reduction = NO_REDUCTION;
    while (!borrowed.isEmpty()) {
      owner.scratch.give(borrowed.remove(borrowed.size() - 1));
    }
    if (owner.finish(this)) {
      settle(null);
    }
  }

  private void perform(Step step) {
    switch (step.action) {
      case SEND -> {
        if (step.send == null) {
          step.send = owner.messaging.newSend();
          step.send.observe(this);
        }
        underWay++;
        step.send.start(step.in, step.inIndex, step.count, step.peer, sequence, signature);
      }
      case RECEIVE -> {
        if (step.receive == null) {
          step.receive = owner.messaging.newReceive();
          step.receive.observe(this);
        }
        underWay++;
        step.receive.start(step.out, step.outIndex, step.count, step.peer, sequence);
      }
      case COPY -> Span.copy(step.in, step.inIndex, step.out, step.outIndex, step.count);
      case COMBINE -> {
        if (reduction.isCustom()) {
          combining = true;
          new CustomCombine(step).submit();
        } else {
          combine(reduction, step);
        }
      }
      case AWAIT -> {}
    }
  }

  private static void combine(Reduction with, Step s) {
    with.combine(s.in, s.inIndex, s.right, s.rightIndex, s.out, s.outIndex, s.count);
  }

  private final class CustomCombine extends Work {
    private final Reduction function = reduction;
    private final Step step;
    private @Nullable Throwable thrown;

    CustomCombine(Step step) {
      super(owner.port.scope());
      this.step = step;
    }

    @Override
    public void run() {
      try {
        combine(function, step);
      } catch (Throwable e) {
        // Nothing here may fail in turn, or the half-combined data would count as the result.
        thrown = e;
      }
    }

    @Override
    protected void onFinish() {
      combining = false;
      if (thrown != null) {
        owner.port.revoke(
            new TaskFailedException("the op of a reduction threw on rank " + rank(), thrown));
      }
      advance();
    }

    @Override
    public Object affinity() {
      return Schedule.this;
    }
  }

  @Override
  public void onSettled(Operation part) {
    underWay--;
    // Its owner fails it once all parts have ended: until then a copy may use the caller's memory.
    if (isSettled() || owner.isBroken()) {
      return;
    }
    RuntimeException failure = part.failure();
    if (part instanceof Receive receive
        && (failure == null || failure instanceof MismatchException)) {
      if (receive.stamp() != signature) {
        owner.mismatch(sequence, receive.source(), receive.stamp());
      } else if (receive.count() != receive.capacity()) {
        refuse(
            "rank %d sends %d elements to rank %d, which expects %d"
                .formatted(receive.source(), receive.count(), rank(), receive.capacity()));
      }
    }
    if (failure != null) {
      fail(failure);
    }
    advance();
  }

  void fail(RuntimeException cause) {
    if (!isSettled()) {
      settle(cause);
    }
  }

  /** The other members cannot finish without this one, so giving up revokes the communicator. */
  @Override
  public void abandon(RuntimeException cause) {
    owner.port.revoke(cause);
  }

  /** Returns the peers that it waits for and has not returned before. */
  List<Integer> takeUnaskedPeers() {
    List<Integer> peers = new ArrayList<>(0);
    for (int i = 0; i < next; i++) {
      if (steps[i].isUnderWay() && !asked.get(steps[i].peer)) {
        asked.set(steps[i].peer);
        peers.add(steps[i].peer);
      }
    }
    return peers;
  }

  private List<Integer> awaitedPeers() {
    return Arrays.stream(steps, 0, next)
        .filter(Step::isUnderWay)
        .map(s -> s.peer)
        .distinct()
        .toList();
  }

  @Override
  public WaitReason waitReason() {
    List<Integer> others = IntStream.range(0, size()).filter(r -> r != rank()).boxed().toList();
    return new WaitReason(
        Signature.describe(signature),
        owner.port.ids(awaitedPeers()),
        owner.port.ids(others),
        false,
        "");
  }

  @Override
  public Scope scope() {
    return owner.port.scope();
  }

  @Override
  public Object affinity() {
    return this;
  }
}
