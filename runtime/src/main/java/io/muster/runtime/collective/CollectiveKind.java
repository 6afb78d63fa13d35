package io.muster.runtime.collective;

/** Every collective call that members must agree on. */
public enum CollectiveKind {
  BARRIER("barrier"),
  BROADCAST("broadcast"),
  REDUCE("reduce"),
  ALL_REDUCE("allReduce"),
  GATHER("gather"),
  GATHER_COUNTED("gather with counts"),
  SCATTER("scatter"),
  SCATTER_COUNTED("scatter with counts"),
  ALL_GATHER("allGather"),
  ALL_GATHER_COUNTED("allGather with counts"),
  ALL_TO_ALL("allToAll"),
  ALL_TO_ALL_COUNTED("allToAll with counts"),
  SPARSE_ALL_TO_ALL("sparseAllToAll"),
  REDUCE_SCATTER("reduceScatter"),
  SCAN("scan"),
  EXCLUSIVE_SCAN("exclusiveScan"),
  BROADCAST_OBJECT("broadcastObject"),
  GATHER_OBJECT("gatherObject"),
  SCATTER_OBJECT("scatterObject"),
  ALL_GATHER_OBJECT("allGatherObject"),
  ALL_TO_ALL_OBJECT("allToAllObject"),
  ALL_REDUCE_OBJECT("allReduceObject"),
  DUPLICATE("duplicate"),
  SPLIT("split"),
  NEW_BARRIER("newBarrier"),
  NEW_WINDOW("newWindow"),
  FENCE("fence"),
  SPLIT_BY_HOST("splitByHost"),
  ALL_REDUCE_INDEXED("allReduce with indexes"),
  REDUCE_SCATTER_COUNTED("reduceScatter with counts"),
  GRID("grid"),
  SUB_GRID("Grid.sub"),
  PLAN_HALO("Grid.halo"),
  HALO("halo"),
  FILE_WRITE("SharedFiles.write"),
  FILE_READ("SharedFiles.read"),
  FILE_SHAPE("SharedFiles.shape"),
  FILE_DTYPE("SharedFiles.dtype"),
  FILE_LINES("SharedFiles.lines"),
  /**
   * One kind for both calls, since a replacement may make one while the others are in the other.
   */
  RESILIENT("Resilient.run or setUp");

  private final String title;

  CollectiveKind(String title) {
    this.title = title;
  }

  /**
   * Tells whether an error must leave out this call's arguments, because they are Muster's own and
   * mean nothing to users.
   */
  boolean hidesArguments() {
    return switch (this) {
      case FILE_WRITE, FILE_READ, FILE_SHAPE, FILE_DTYPE, FILE_LINES, RESILIENT -> true;
      default -> false;
    };
  }

  @Override
  public String toString() {
    return title;
  }
}
