/** Offers what has come since the reader began. It floats, so that its coming moves nothing. */
export function Newer({ onClick }: { onClick: (() => void) | undefined }) {
  return (
    <div class="newer">
      {onClick && (
        <button type="button" class="button primary" onClick={onClick}>
          Show newer changes
        </button>
      )}
    </div>
  );
}
