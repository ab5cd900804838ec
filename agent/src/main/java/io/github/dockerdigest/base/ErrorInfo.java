package io.github.dockerdigest.base;

/** An error in a report. Its fields are JSON output. */
public record ErrorInfo(ErrorKind kind, ErrorCode code, String message) {
  public static ErrorInfo of(ErrorCode code, String message) {
    return new ErrorInfo(code.kind(), code, message);
  }

  public static ErrorInfo of(AgentException failure) {
    return of(failure.code(), failure.getMessage());
  }
}
