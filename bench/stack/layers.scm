; Opens the frames in a folder as layers. Then it only reads them and merges them, in turn, and
; writes a line for each call. layers.py sets the variables that this reads.

; The previous call's process gives the card back after it has answered.
(define PAUSE-US 500000)

(define (number-from name) (string->number (getenv name)))

(define (path-of index) (string-append (getenv "SG_FOLDER") "/" (number->string index) ".tif"))

(define (open-frames)
  (let ((image (car (gimp-file-load RUN-NONINTERACTIVE (path-of 0)))))
    (do ((i 1 (+ i 1))) ((= i (number-from "SG_FRAMES")) image)
      (gimp-image-insert-layer
        image (car (gimp-file-load-layer RUN-NONINTERACTIVE image (path-of i))) 0 0))))

; `call` returns the name that its line starts with.
(define (time-call call port)
  (let* ((start (begin (usleep PAUSE-US) (gettimeofday)))
         (name (call))
         (end (gettimeofday)))
    (display name port)
    (write-char #\tab port)
    (display (+ (* 1000000 (- (car end) (car start))) (- (cadr end) (cadr start))) port)
    (newline port)))

(let* ((image (open-frames))
       (layers (car (gimp-image-get-layers image))))
  (define (only-read)
    (plug-in-stillgrain-copy #:run-mode RUN-NONINTERACTIVE #:image image #:drawables layers)
    "Only reading")
  (define (merge)
    (let ((values (plug-in-stillgrain-stack #:run-mode RUN-NONINTERACTIVE #:image image
                                            #:drawables layers #:device (getenv "SG_DEVICE"))))
      (if (> (string-length (list-ref values 2)) 0) (error (list-ref values 2)))
      (list-ref values 3)))
  (call-with-output-file (string-append (getenv "SG_FOLDER") "/calls")
    (lambda (port)
      (do ((left (number-from "SG_COUNT") (- left 1))) ((= left 0))
        (time-call only-read port)
        (time-call merge port))))
  (gimp-image-delete image))
