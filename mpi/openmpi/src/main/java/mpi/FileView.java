package mpi;

/** The part of a file that one rank sees. */
public final class FileView {
  private final long start;
  private final Datatype unit;
  private final Datatype pattern;
  private final String representation;

  /** Holds the given values. */
  public FileView(long start, Datatype unit, Datatype pattern, String representation) {
    this.start = start;
    this.unit = unit;
    this.pattern = pattern;
    this.representation = representation;
  }

  /** Returns the byte at which the view starts. */
  public long getDisp() {
    return start;
  }

  /** Returns the type in whose units offsets count. */
  public Datatype getEType() {
    return unit;
  }

  /** Returns the type that is repeated along the file. */
  public Datatype getFileType() {
    return pattern;
  }

  /** Returns the name of the data's representation. */
  public String getDataRep() {
    return representation;
  }
}
