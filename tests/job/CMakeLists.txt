rngcount_test(job SOURCES job_test.cpp USES rngcount_job)
