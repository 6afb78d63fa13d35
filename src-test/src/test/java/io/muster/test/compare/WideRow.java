package io.muster.test.compare;

import java.util.ArrayList;
import java.util.List;

/**
 * One row of the wide table. Both sides get it as an argument, written {@code CALL:TYPE:OP:BYTES}.
 *
 * @param bytes what one rank sends to one other
 */
record WideRow(String call, String type, String op, int bytes) {
  private static final List<String> COLLECTIVES =
      List.of(
          "broadcast",
          "reduce",
          "allReduce",
          "gather",
          "scatter",
          "allGather",
          "allToAll",
          "reduceScatter",
          "scan");

  private static final List<String> RARER_COLLECTIVES =
      List.of(
          "exclusiveScan",
          "gatherCounted",
          "scatterCounted",
          "allGatherCounted",
          "allToAllCounted",
          "reduceScatterCounted");

  private static final List<String> WINDOWS =
      List.of(
          "put",
          "get",
          "accumulate",
          "getAndAccumulate",
          "fetchAndOp",
          "compareAndExchange",
          "lock",
          "fence");

  /** Ends the name of a window's call on an attached array, and not on allocated memory. */
  static final String ON_ARRAY = "OnArray";

  /** Returns every row, in the order in which a job runs them. */
  static List<WideRow> all() {
    List<WideRow> rows = new ArrayList<>();
    add(rows, List.of("roundTrip", "sendReceive", "fourAsync"), 8, 1_000, 40_000, 3_000_000);
    add(rows, List.of("synchronous", "burst", "receiveArray", "planned"), 8, 20_000);
    add(rows, List.of("probe", "anySource"), 8);
    add(rows, List.of("strided", "indexed", "rows", "box", "concat", "direct"), 2_400, 480_000);
    add(rows, List.of("barrier", "barrierAsync"), 0);
    add(rows, List.of("scalar"), 8);
    add(rows, COLLECTIVES, 8, 6_000, 2_400_000);
    add(rows, RARER_COLLECTIVES, 8, 100_000);
    add(rows, COLLECTIVES.stream().map(call -> call + "Async").toList(), 800);
    reductions(rows, "float", 6_000, "SUM");
    reductions(rows, "float", 6_000_000, "SUM");
    reductions(rows, "float", 192_000, "SUM", "MIN");
    reductions(rows, "double", 192_000, "PRODUCT", "MAX", "custom");
    reductions(rows, "long", 192_000, "SUM", "MIN", "XOR");
    reductions(rows, "int", 192_000, "SUM", "PRODUCT", "MAX", "AND");
    reductions(rows, "short", 192_000, "SUM", "MIN");
    reductions(rows, "char", 192_000, "MAX");
    reductions(rows, "byte", 192_000, "SUM", "OR");
    reductions(rows, "boolean", 192_000, "AND");
    add(rows, List.of("maxIndex"), 8, 48_000);
    add(rows, List.of("duplicate", "split"), 0);
    add(rows, WINDOWS.subList(0, 4), 8, 100_000);
    add(rows, WINDOWS.subList(4, 6), 8);
    add(rows, WINDOWS.subList(6, 8), 0);
    add(rows, List.of("put" + ON_ARRAY, "get" + ON_ARRAY, "accumulate" + ON_ARRAY), 8, 100_000);
    add(rows, List.of("fetchAndOp" + ON_ARRAY), 8);
    return rows;
  }

  private static void add(List<WideRow> rows, List<String> calls, int... sizes) {
    for (String call : calls) {
      for (int bytes : sizes) {
        rows.add(new WideRow(call, isOfWindow(call) ? "long" : "double", "SUM", bytes));
      }
    }
  }

  private static void reductions(List<WideRow> rows, String type, int bytes, String... ops) {
    for (String op : ops) {
      rows.add(new WideRow("allReduce", type, op, bytes));
    }
  }

  static WideRow parse(String text) {
    String[] parts = text.split(":", -1);
    return new WideRow(parts[0], parts[1], parts[2], Integer.parseInt(parts[3]));
  }

  boolean isOfWindow() {
    return isOfWindow(call);
  }

  private static boolean isOfWindow(String call) {
    return WINDOWS.contains(call.replace(ON_ARRAY, ""));
  }

  @Override
  public String toString() {
    return String.join(":", call, type, op, Integer.toString(bytes));
  }
}
