# FetchContent builds the library from a git URL.
include(${CMAKE_CURRENT_LIST_DIR}/steps.cmake)

# Inside a git hook these name the developer's own repository.
unset(ENV{GIT_DIR})
unset(ENV{GIT_INDEX_FILE})
unset(ENV{GIT_WORK_TREE})

copy_project()
set(git git -C redgrid -c user.name=test -c user.email=test@localhost -c commit.gpgsign=false)
run(${git} init --quiet --initial-branch=main)
run(${git} add --all)
run(${git} commit --quiet --no-verify --message=Snapshot)
consume(service -DGIT_URL=file://${WORK}/redgrid)

write_readme_example(${WORK}/example.cpp)
build_consumer(example -DEXAMPLE=${WORK}/example.cpp)
run_readme_example(consumer/example)
