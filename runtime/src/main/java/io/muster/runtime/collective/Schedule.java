package io.muster.runtime.collective;

import io.muster.MismatchException;
import io.muster.TaskFailedException;
import io.muster.runtime.collective.Instruction.Action;
import io.muster.runtime.collective.Plans.Plan;
import io.muster.runtime.data.ElementType;
import io.muster.runtime.data.Operator;
import io.muster.runtime.data.Reduction;
import io.muster.runtime.data.Span;
import io.muster.runtime.event.Operation;
import io.muster.runtime.event.Scope;
import io.muster.runtime.event.WaitReason;
import io.muster.runtime.event.Work;
import io.muster.runtime.matching.Receive;
import io.muster.runtime.matching.Send;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One member's part in one collective: a list of {@link Instruction instructions} that send,
 * receive, copy and combine.
 *
 * <p>The caller's thread first fills the schedule. Either it {@linkplain #recall recalls} the
 * instructions of an earlier call, or it runs an algorithm that writes them. {@link Collectives}
 * then starts the schedule, which runs until it has to wait for a message. Whichever thread
 * completes that message advances the schedule further.
 *
 * <p>An algorithm may add <em>stages</em> ({@link #thenRepeat}), each of which writes more
 * instructions once those before it are done. A schedule that has succeeded can be used again, and
 * then allocates nothing. Guarded by the rank's lock.
 */
public final class Schedule extends Operation implements Operation.Observer {
  private static final Reduction NO_REDUCTION = Reduction.of(Operator.REPLACE);

  private final Collectives owner;
  private final Operands operands;

  /** The instructions that an algorithm writes. The objects are used again by later calls. */
  private Instruction[] written = {};

  /** The instructions being run: either {@link #written}, or those of a plan. */
  private Instruction[] instructions = written;

  // The send or the receive that carries out the instruction with the same index.
  private @Nullable Send[] sends = {};
  private @Nullable Receive[] receives = {};

  /**
   * With {@link #soughtLayout}, the shape for which {@link #recall} found no plan. The layout is
   * negative if there is no such shape.
   */
  private long soughtSignature;

  private int soughtLayout = -1;
  private int instructionCount;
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
    this.operands = new Operands(owner.scratch);
  }

  int rank() {
    return owner.port.rank();
  }

  int size() {
    return owner.port.size();
  }

  /** Returns the rank that is so many places after another. After the last rank comes rank 0. */
  int shifted(int rank, int places) {
    int sum = rank + places;
    return sum < 0 ? sum + size() : sum >= size() ? sum - size() : sum;
  }

  /**
   * Takes the instructions of an earlier call of the same shape. Returns false if there are none,
   * and an algorithm must then write them. The signature must decide every instruction, so a call
   * with counts cannot use this method.
   *
   * @param in the call's input, or {@link Span#EMPTY} on a member that has none
   * @param out the call's output, or {@link Span#EMPTY} on a member that has none
   */
  public boolean recall(long plainSignature, Span in, Span out, @Nullable Reduction op) {
    operands.bind(in, out);
    reduction = op == null ? NO_REDUCTION : op;
    int layout = (in == out ? 1 : 0) | (combinesIn(in) ? 2 : 0) | (combinesIn(out) ? 4 : 0);
    Plan plan = owner.plans().find(plainSignature, layout);
    if (plan == null) {
      soughtSignature = plainSignature;
      soughtLayout = layout;
      return false;
    }
    for (int length : plan.scratchLengths) {
      operands.borrow((in == Span.EMPTY ? out : in).type(), length);
    }
    instructions = plan.instructions;
    instructionCount = instructions.length;
    return true;
  }

  /** Lends a plain span until the collective ends. */
  Span scratch(ElementType type, int length) {
    return operands.borrow(type, length);
  }

  void reduceWith(Reduction reduction) {
    this.reduction = reduction;
  }

  /**
   * Tells whether {@link #combine} may work directly on a span of the user's. A custom op runs away
   * from the lock, where it cannot be stopped when the call fails. So a custom op sees only
   * scratch.
   */
  boolean combinesIn(Span span) {
    return span.isPlain() && !reduction.isCustom();
  }

  public void send(int to, Span data, int index, int count) {
    Instruction instruction = add(Action.SEND, count);
    instruction.peer = to;
    instruction.in = operands.numberOf(data);
    instruction.inIndex = index;
  }

  public void receive(int from, Span into, int index, int count) {
    Instruction instruction = add(Action.RECEIVE, count);
    instruction.peer = from;
    instruction.out = operands.numberOf(into);
    instruction.outIndex = index;
  }

  public void await() {
    add(Action.AWAIT, 0);
  }

  public void copy(Span from, int fromIndex, Span to, int toIndex, int count) {
    if (count > 0 && (from != to || fromIndex != toIndex)) {
      Instruction instruction = add(Action.COPY, count);
      instruction.in = operands.numberOf(from);
      instruction.inIndex = fromIndex;
      instruction.out = operands.numberOf(to);
      instruction.outIndex = toIndex;
    }
  }

  void combine(Span left, int leftIndex, Span right, int rightIndex, Span out, int at, int count) {
    Instruction instruction = add(Action.COMBINE, count);
    instruction.in = operands.numberOf(left);
    instruction.inIndex = leftIndex;
    instruction.right = operands.numberOf(right);
    instruction.rightIndex = rightIndex;
    instruction.out = operands.numberOf(out);
    instruction.outIndex = at;
  }

  /**
   * Ends the list of instructions with so many stages. When all instructions so far are done,
   * {@code stage} is called with the next stage's number, and writes that stage's instructions.
   */
  void thenRepeat(int times, IntConsumer stage) {
    this.stage = stage;
    this.stages = times;
    this.stagesDone = 0;
  }

  /** Revokes the communicator, because the members' counts do not fit together. */
  void refuse(String why) {
    owner.port.revoke(new MismatchException(Signature.describe(signature) + ": " + why));
  }

  private Instruction add(Action action, int count) {
    if (instructionCount == written.length) {
      grow();
    }
    instructions = written;
    Instruction instruction = written[instructionCount++];
    instruction.action = action;
    instruction.count = count;
    return instruction;
  }

  private void grow() {
    written = Arrays.copyOf(written, Math.max(4, instructionCount * 2));
    for (int i = instructionCount; i < written.length; i++) {
      written[i] = new Instruction();
    }
  }

  void open() {
    if (soughtLayout >= 0 && stage == null && operands.areReplaceable()) {
      owner.plans().offer(soughtSignature, soughtLayout, instructions, instructionCount, operands);
    }
    soughtLayout = -1;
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
      Instruction instruction = next < instructionCount ? instructions[next] : null;
      if (underWay > 0 && (instruction == null || instruction.action == Action.AWAIT)) {
        break;
      }
      if (instruction != null) {
        perform(instruction, next++);
      } else {
        endStage();
      }
    }
    advancing = false;
  }

  private void endStage() {
    operands.endStage();
    instructionCount = 0;
    next = 0;
    if (stage != null && stagesDone < stages) {
      stage.accept(stagesDone++);
      return;
    }
    stage = null;
    reduction = NO_REDUCTION;
    operands.release();
    if (owner.finish(this)) {
      settle(null);
    }
  }

  private void perform(Instruction instruction, int index) {
    switch (instruction.action) {
      case SEND -> {
        underWay++;
        sendAt(index)
            .start(
                operands.get(instruction.in),
                instruction.inIndex,
                instruction.count,
                instruction.peer,
                sequence,
                signature);
      }
      case RECEIVE -> {
        underWay++;
        receiveAt(index)
            .start(
                operands.get(instruction.out),
                instruction.outIndex,
                instruction.count,
                instruction.peer,
                sequence);
      }
      case COPY ->
          Span.copy(
              operands.get(instruction.in),
              instruction.inIndex,
              operands.get(instruction.out),
              instruction.outIndex,
              instruction.count);
      case COMBINE -> {
        if (reduction.isCustom()) {
          combining = true;
          new CustomCombine(instruction).submit();
        } else {
          combine(reduction, instruction);
        }
      }
      case AWAIT -> {}
    }
  }

  private Send sendAt(int index) {
    if (index >= sends.length) {
      sends = Arrays.copyOf(sends, instructionCount);
    }
    Send send = sends[index];
    if (send == null) {
      send = owner.messaging.newSend();
      send.observe(this);
      sends[index] = send;
    }
    return send;
  }

  private Receive receiveAt(int index) {
    if (index >= receives.length) {
      receives = Arrays.copyOf(receives, instructionCount);
    }
    Receive receive = receives[index];
    if (receive == null) {
      receive = owner.messaging.newReceive();
      receive.observe(this);
      receives[index] = receive;
    }
    return receive;
  }

  /**
   * For an instruction that has been performed, tells whether it is a send or a receive that has
   * not settled.
   */
  private boolean isUnderWay(int index) {
    return switch (instructions[index].action) {
      case SEND -> !sendAt(index).isSettled();
      case RECEIVE -> !receiveAt(index).isSettled();
      default -> false;
    };
  }

  private void combine(Reduction with, Instruction s) {
    with.combine(
        operands.get(s.in),
        s.inIndex,
        operands.get(s.right),
        s.rightIndex,
        operands.get(s.out),
        s.outIndex,
        s.count);
  }

  private final class CustomCombine extends Work {
    private final Reduction function = reduction;
    private final Instruction instruction;
    private @Nullable Throwable thrown;

    CustomCombine(Instruction instruction) {
      super(owner.port.scope());
      this.instruction = instruction;
    }

    @Override
    public void run() {
      try {
        combine(function, instruction);
      } catch (Throwable e) {
        // Only store the error. If this handler failed too, half-combined data would be the result.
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
    // If the collectives are broken, Collectives fails this schedule once all its sends and
    // receives have ended. Until then a copy may still use the caller's memory.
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
            "rank %s sends %s elements to rank %s, which expects %s"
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

  /** Returns the peers that this schedule waits for, except those that an earlier call returned. */
  List<Integer> takeUnaskedPeers() {
    List<Integer> peers = new ArrayList<>(0);
    for (int i = 0; i < next; i++) {
      if (isUnderWay(i) && !asked.get(instructions[i].peer)) {
        asked.set(instructions[i].peer);
        peers.add(instructions[i].peer);
      }
    }
    return peers;
  }

  private List<Integer> awaitedPeers() {
    return IntStream.range(0, next)
        .filter(this::isUnderWay)
        .mapToObj(i -> instructions[i].peer)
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
