package io.muster.runtime.collective;

/** One instruction of a {@link Schedule}. It names spans by their {@link Operands} numbers. */
final class Instruction {
  enum Action {
    /** Starts to send from {@link #in}. */
    SEND,
    /** Starts to receive into {@link #out}. */
    RECEIVE,
    /** Waits for every send and receive started so far. */
    AWAIT,
    /** Copies {@link #in} to {@link #out}. */
    COPY,
    /** Combines {@link #in} and {@link #right} into {@link #out}. */
    COMBINE
  }

  Action action = Action.AWAIT;
  int peer;
  int count;
  int in;
  int inIndex;
  int right;
  int rightIndex;
  int out;
  int outIndex;

  Instruction copy() {
    Instruction copy = new Instruction();
    copy.action = action;
    copy.peer = peer;
    copy.count = count;
    copy.in = in;
    copy.inIndex = inIndex;
    copy.right = right;
    copy.rightIndex = rightIndex;
    copy.out = out;
    copy.outIndex = outIndex;
    return copy;
  }
}
